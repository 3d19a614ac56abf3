"""The user's cache of binaries that were built or unpacked, of every collection and version.

They do not go in the collection: it may be read-only, and `ansible-galaxy collection verify` would object.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import NamedTuple

KEEP_SECONDS = 30 * 24 * 3600


class Archive(NamedTuple):
    """One platform's binaries, compressed: see sdk/pack/compress.go."""

    path: Path
    checksums: dict[str, str]
    # Where they are unpacked: in the user's cache, or else in the folder that Ansible removes after the run.
    folders: tuple[Path, Path]


def folder() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache")), "kubego", "builds")


def clear_old(versions: Path) -> None:
    """Remove the versions that have not been used for a month."""
    for version in versions.iterdir():
        # Another build may be adding or removing files there.
        with contextlib.suppress(OSError):
            uses = [max(status.st_atime, status.st_mtime) for status in map(Path.stat, version.glob("*/*"))]
            if uses and max(uses) < time.time() - KEEP_SECONDS:
                shutil.rmtree(version)
