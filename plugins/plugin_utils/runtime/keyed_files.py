"""An option whose items are PATH or KEY=PATH, over a local connection."""

from __future__ import annotations

import glob
import os
from typing import Any

from . import files
from .ansible_private import Action


def search(action: Action, value: Any) -> tuple[Any, list[str]]:
    """Return the option's value with its paths resolved, and the files that they name.

    A folder stands for the files directly in it, so nothing deeper is decrypted.
    """
    items = value.split(",") if isinstance(value, str) and not value.lstrip().startswith("[") else value
    if not isinstance(items, list):
        return value, []
    resolved: list[Any] = []
    named: list[str] = []
    for item in items:
        prefix, path = _split(item)
        found, paths = files.search(action, path, several=False)
        resolved.append(prefix + found if prefix else found)
        named += [file for path in paths for file in _files_at(path)]
    return resolved, named


def _split(item: Any) -> tuple[str, Any]:
    """No key holds a slash, so an = that follows one is part of the path."""
    if isinstance(item, str):
        key, separator, path = item.partition("=")
        if separator and "/" not in key:
            return key + separator, path
    return "", item


def _files_at(path: str) -> list[str]:
    path = os.path.expanduser(os.path.expandvars(path))
    if os.path.isdir(path):
        # The folder may be readable only after become.
        found = [os.path.join(path, name) for name in os.listdir(path)] if os.access(path, os.R_OK) else []
    else:
        found = [path] if os.path.exists(path) else glob.glob(path)
    return [file for file in found if os.path.isfile(file)]
