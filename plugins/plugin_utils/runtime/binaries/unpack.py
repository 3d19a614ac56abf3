"""Binaries unpacked on first use, for a collection that holds them compressed."""

from __future__ import annotations

import hashlib
import os
import tarfile
from pathlib import Path
from typing import IO

from ansible.errors import AnsibleError

from .. import NAME, locks
from .cache import Archive, clear_old


def obtain(archive: Archive, name: str) -> Path:
    """Return the path of a binary. The first caller unpacks the whole archive while the others wait."""
    failures = []
    for folder in archive.folders:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with locks.held(folder / "unpack.lock"):
                if not (folder / name).exists():
                    _unpack(archive, folder)
                    clear_old(folder.parents[1])
            return folder / name
        except OSError as error:
            failures.append(f"{folder}: {error}")
    raise AnsibleError(
        f"{NAME} cannot unpack its binaries in {', or in '.join(failures)}. XDG_CACHE_HOME moves the first folder."
    )


def _unpack(archive: Archive, folder: Path) -> None:
    try:
        import lzma
    except ImportError:
        raise AnsibleError(
            f"{NAME} cannot unpack {archive.path}, because this Python was built without lzma. "
            f"Run `tar -xJf {archive.path.name}` in that folder, or use another Python."
        ) from None
    # One name serves every attempt, so one that is killed leaves nothing that the next does not replace.
    drafts = {name: folder / f"{name}.draft" for name in archive.checksums}
    try:
        found = {}
        with lzma.open(archive.path) as stream, tarfile.open(fileobj=stream, mode="r:") as members:
            for member in members:
                name = os.path.basename(member.name)
                if name in drafts and (content := members.extractfile(member)):
                    found[name] = _write(content, drafts[name])
        if found != archive.checksums:
            raise tarfile.ReadError("its binaries do not have the recorded checksums")
        for name, draft in drafts.items():
            draft.replace(folder / name)
    except (lzma.LZMAError, tarfile.TarError, EOFError) as error:
        raise AnsibleError(f"{archive.path} is damaged: {error}. Reinstall {NAME}, with --force.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _write(content: IO[bytes], path: Path) -> str:
    """Write a program, and return its SHA-256."""
    checksum = hashlib.sha256()
    with path.open("wb") as file:
        while block := content.read(1 << 20):
            checksum.update(block)
            file.write(block)
        file.flush()
        # Later tasks trust whatever has the binary's name, also after a crash of the machine.
        os.fsync(file.fileno())
    path.chmod(0o755)
    return checksum.hexdigest()
