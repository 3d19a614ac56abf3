"""Carries notes from each task of a --check run to the later ones: see module_utils/ansible/notes.go.

They lie in the run's private folder, which Ansible removes at exit. Only the binaries know what they mean.
"""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any

from ansible import constants

from . import locks

RESULT_KEY = "_kubego_notes"


def attachment() -> list[tuple[str, bytes]]:
    """Return the notes so far, for envelope.pack."""
    path = _path()
    # Taking the lock also creates the file.
    with locks.held(path):
        return [("", path.read_bytes())]


def keep(result: dict[str, Any]) -> None:
    """Move a task's notes out of its result."""
    encoded = result.pop(RESULT_KEY, None)
    if encoded:
        path = _path()
        with locks.held(path), path.open("ab") as file:
            file.write(base64.b64decode(encoded))


def _path() -> Path:
    return Path(constants.DEFAULT_LOCAL_TMP, "kubego-notes")
