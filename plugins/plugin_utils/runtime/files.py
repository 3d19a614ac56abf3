"""Paths in options, over a local connection: searched like files/, and decrypted if vaulted."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader

from .ansible_private import Action, read_file

VAULT_HEADER = b"$ANSIBLE_VAULT;"


def search(action: Action, value: Any, several: bool) -> tuple[Any, list[str]]:
    """Return an option's value with its paths resolved, and those paths.

    What is not found stays as it is, for the module to report or to create.
    """
    return resolve(value, several, lambda path: _find(action, path))


def resolve(value: Any, several: bool, find: Callable[[str], str] = str) -> tuple[Any, list[str]]:
    """Do as search does, with another way to find each path."""
    if isinstance(value, str) and "://" not in value and not value.lstrip().startswith(("{", "[")):
        paths = [find(path) for path in (value.split(os.pathsep) if several else [value])]
        return os.pathsep.join(paths), paths
    if isinstance(value, list) and several:
        found = [resolve(item, several, find) for item in value]
        return [item for item, _ in found], [path for _, paths in found for path in paths]
    return value, []


def _find(action: Action, path: str) -> str:
    expanded = os.path.expanduser(os.path.expandvars(path))
    if not path or "\n" in path:
        return path
    if os.path.isabs(expanded):
        return expanded if os.path.isfile(expanded) else path
    try:
        found = str(action.find_file("files", expanded))
    except AnsibleError:
        pass
    else:
        # A trailing slash can mean "what is inside".
        return os.path.join(found, "") if path.endswith("/") else found
    for folder in [*action.task.get_search_path(), action.loader.get_basedir()]:
        for base in (os.path.join(folder, "files"), folder):
            pattern = os.path.join(glob.escape(base), expanded)
            if glob.glob(pattern):
                return pattern
    return path


def decrypt(loader: DataLoader, paths: Iterable[str]) -> list[tuple[str, bytes]]:
    """Return the plain content of each vaulted file that the paths name or hold. None of it reaches a disk."""
    return [(path, read_file(loader, path)) for path in _expand(paths) if is_vaulted(path)]


def _expand(patterns: Iterable[str]) -> Iterator[str]:
    for pattern in map(os.path.expanduser, map(os.path.expandvars, patterns)):
        for path in [pattern] if os.path.exists(pattern) else glob.glob(pattern):
            if os.path.isfile(path):
                yield path
            for folder, _, names in os.walk(path):
                yield from (os.path.join(folder, name) for name in names)


def is_vaulted(path: str) -> bool:
    """Tell whether a file starts as Ansible Vault writes one."""
    # The file may be readable only after become.
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(VAULT_HEADER)) == VAULT_HEADER
