"""Where the Go binaries are on the controller: in the collection, unpacked from it, or else built from its source.

Every task pays for what this imports, so builds and unpack are imported only where they have work to do.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from pathlib import Path

from ansible import constants
from ansible.errors import AnsibleError

from .. import NAME
from . import cache
from .cache import Archive

COLLECTION = Path(__file__).parents[4]
BINARIES = COLLECTION / "libexec"
DIST_COMMAND = "make dist PLATFORMS=" if NAME == "kubego.core" else "go tool kubego-sdk dist --platforms "
GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "arm", "i686": "386"}


def locate(name: str) -> str:
    """Return the path of a binary that runs on the controller."""
    host = os.uname()
    return str(obtain(name, platform_of(host.sysname, host.machine)))


def platform_of(system: str, machine: str) -> str:
    """Turn what uname says into Go's terms, such as linux-amd64."""
    # A target's answer becomes part of a path.
    return "-".join(re.sub("[^a-z0-9]", "", word.lower()) for word in (system, GO_ARCHITECTURES.get(machine, machine)))


def obtain(name: str, platform: str) -> Path:
    """Return the path of a platform's binary, unpacking or building it first if need be."""
    path = BINARIES / platform / name
    if path.exists():
        return path
    archive = _archive(platform)
    if archive and name in archive.checksums:
        for folder in archive.folders:
            if os.path.exists(folder / name):
                return folder / name
        from . import unpack

        return unpack.obtain(archive, name)
    if (COLLECTION / "cmd" / name).is_dir():
        from . import builds

        return builds.obtain(COLLECTION, name, platform)
    present = sorted({*_packaged(name), *_archives()})
    platforms = " ".join(sorted({*present, platform}))
    raise AnsibleError(
        f"{COLLECTION} has no {name} binary for {platform}, only for {', '.join(present) or 'no platform'}. "
        "Install with --force a release's tarball for all platforms, or the one that "
        f"`{DIST_COMMAND}'{platforms}'` writes in its source folder. An install from git builds what is needed. "
        "A task for another host can also run on the controller, with `delegate_to: localhost`."
    )


def checksums(name: str) -> dict[Path, str]:
    """Return the recorded SHA-256 of a binary for each platform that is at hand, by its path."""
    found = {BINARIES / platform / name: checksum for platform, checksum in _packaged(name).items()}
    for platform, archive in _archives().items():
        # An image's build may have unpacked the archive where it lies.
        folders = (BINARIES / platform, *archive.folders)
        found.update({folder / name: archive.checksums.get(name, "") for folder in folders})
    if (COLLECTION / "cmd" / name).is_dir():
        from . import builds

        found.update(builds.checksums(COLLECTION, name))
    return {path: checksum for path, checksum in found.items() if os.path.exists(path)}


def _archive(platform: str) -> Archive | None:
    try:
        index = (BINARIES / f"{platform}.json").read_bytes()
    except FileNotFoundError:
        return None
    version = hashlib.sha256(index).hexdigest()[:16]
    folders = cache.folder() / version / platform, Path(constants.DEFAULT_LOCAL_TMP, "kubego-builds", version, platform)
    return Archive(BINARIES / f"{platform}.tar.xz", json.loads(index), folders)


def _archives() -> dict[str, Archive]:
    return {index.stem: archive for index in BINARIES.glob("*.json") if (archive := _archive(index.stem))}


def _packaged(name: str) -> dict[str, str]:
    if not BINARIES.is_dir():
        return {}
    entries = json.loads((COLLECTION / "FILES.json").read_bytes())["files"]
    pattern = re.compile(f"{BINARIES.name}/([^/]+)/{re.escape(name)}")
    return {match[1]: entry["chksum_sha256"] for entry in entries if (match := pattern.fullmatch(entry["name"]))}
