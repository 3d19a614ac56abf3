"""Binaries built on first use, for a collection that was installed from git."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from .. import NAME, locks
from . import cache


def obtain(source: Path, name: str, platform: str) -> Path:
    """Return the path of a binary, which the first caller builds while the others wait."""
    folder = _folder(source)
    path = folder / platform / name
    if path.exists():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with locks.held(path.with_suffix(".lock")):
            if not path.exists():
                _build(source, path, platform)
                cache.clear_old(folder.parent)
    except OSError as error:
        raise AnsibleError(
            f"{NAME} cannot build {name} in {path.parent}: {error}. XDG_CACHE_HOME moves that folder."
        ) from None
    return path


def checksums(source: Path, name: str) -> dict[Path, str]:
    """Return the SHA-256 of each build of a binary so far, by its path."""
    return {path: path.with_suffix(".sha256").read_text() for path in _folder(source).glob(f"*/{name}")}


def _folder(source: Path) -> Path:
    manifest = source / "FILES.json"
    # Only a checkout that was put on the collections path by hand has no manifest.
    files = [manifest] if manifest.exists() else [source / "go.mod", *sorted(source.rglob("*.go"))]
    version = hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:16]
    return cache.folder() / version


def _build(source: Path, path: Path, platform: str) -> None:
    go = shutil.which("go")
    if not go:
        raise AnsibleError(
            f"{NAME} was installed from source and must build {path.name} for {platform}, but `go` is not on the "
            "controller's PATH. Install Go, or install its tarball, which holds the binaries."
        )
    # A warning would be held back until the task ends, and stdout may be ansible-inventory's JSON.
    Display().display(
        f"{NAME}: building {path.name} for {platform} in {path.parent}. This happens once and can take minutes.",
        stderr=True,
    )
    system, architecture = platform.split("-")
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        draft = Path(work, path.name)
        result = subprocess.run(
            [go, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", draft, f"./cmd/{path.name}"],
            cwd=source,
            env={**os.environ, "CGO_ENABLED": "0", "GOWORK": "off", "GOOS": system, "GOARCH": architecture},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if result.returncode:
            raise AnsibleError(
                f"{NAME} cannot build {path.name} for {platform} with {go}: {result.stderr[-2000:].strip()}"
            )
        path.with_suffix(".sha256").write_text(hashlib.sha256(draft.read_bytes()).hexdigest())
        draft.replace(path)
