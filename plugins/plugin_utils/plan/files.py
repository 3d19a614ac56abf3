"""Writes a plan's file so that no reader finds half of it, or an earlier run's."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path


def write(content: str, path: str) -> None:
    """Replace the file atomically, with one that only its owner can read."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError("it is not a regular file")
    try:
        _replace(target, content)
    except OSError as error:
        # A gate would take it for this run's. Of any other exception in a callback Ansible makes a warning.
        try:
            if os.path.exists(target):
                os.unlink(target)
        except OSError:
            raise SystemExit(f"kubego.core.plan cannot replace or remove the earlier plan in {path}: {error}") from None
        raise


def _replace(target: Path, content: str) -> None:
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".kubego-plan-")
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)
