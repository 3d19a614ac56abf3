"""Paths in options that mean the task's host first, and are searched like files/ only if it lacks them.

The option keeps its value. What the controller found goes beside it, as attachments.
"""

from __future__ import annotations

import ast
import contextlib
import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError

from . import files
from .ansible_private import Action, read_file

# More than a module accepts, so that its own limit is the one that users meet.
MAX_BYTES = 64 << 20


def attachments(
    action: Action, treatments: Mapping[str, str], args: Mapping[str, Any], local: bool
) -> dict[str, list[tuple[str, bytes]]]:
    """Return what the controller finds for each such option, and under "vault" the content of the files."""
    found: dict[str, list[tuple[str, bytes]]] = {}
    content: dict[str, bytes] = {}
    for option, treatment in treatments.items():
        for key, value in _values(option, args):
            if treatment == "vault-fallback":
                plain, found[key] = _contents(action, value, local)
                content.update(plain)
            elif treatment == "file-fallback" and local:
                found[key] = _locate(action, value)
    return {**found, "vault": list(content.items())}


def _values(option: str, args: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield an option's value with its attachments' key. For "list.name" that is "list.INDEX.name", for each item."""
    parent, _, name = option.rpartition(".")
    items = args.get(parent)
    if not parent and args.get(name):
        yield name, args[name]
    elif isinstance(items, (list, tuple)):
        for index, item in enumerate(items):
            if isinstance(item, Mapping) and item.get(name) is not None:
                yield f"{parent}.{index}.{name}", item[name]


def _locate(action: Action, value: Any) -> list[tuple[str, bytes]]:
    """Return where the search finds a path, for a local module to use if the value means nothing else."""
    found = _search(action, value) if isinstance(value, str) else None
    return [(found, b"")] if found else []


def _contents(action: Action, value: Any, local: bool) -> tuple[list[tuple[str, bytes]], list[tuple[str, bytes]]]:
    """Return the plain content of each file that the module could not read by itself, under the name it is given by.

    The second list names those of them that were vaulted.
    """
    plain, vaulted = [], []
    for path in _items(value):
        found = _search(action, path)
        if found and os.path.isfile(found) and not _host_has(action, path, local):
            if os.path.getsize(found) > MAX_BYTES:
                raise AnsibleError(f"{found} is larger than {MAX_BYTES >> 20} MiB")
            plain.append((path, read_file(action.loader, found)))
            if files.is_vaulted(found):
                vaulted.append((path, b""))
        elif local:
            expanded = os.path.expanduser(os.path.expandvars(path))
            own = os.path.join(action.loader.get_basedir(), expanded)
            if files.is_vaulted(own):
                plain.append((expanded, read_file(action.loader, own)))
                vaulted.append((expanded, b""))
    return plain, vaulted


def stream(action: Action, remote_path: str, data: str | bytes) -> str:
    """Write a file on the task's host, and none on the controller."""
    content = data if isinstance(data, bytes) else data.encode(errors="surrogateescape")
    command = f"umask 077 && cat > {shlex.quote(remote_path)}"
    result = action.execute_command(command, sudoable=False, in_data=content)
    if result["rc"]:
        raise AnsibleError(f"cannot write {remote_path} on the target: {result['stderr'].strip()}")
    return remote_path


def _items(value: Any) -> list[str]:
    """Read a list option as the module does."""
    if isinstance(value, str):
        text, value = value, value.split(",")
        if text.lstrip().startswith("["):
            with contextlib.suppress(SyntaxError, ValueError):
                value = ast.literal_eval(text.strip())
    return [item for item in value if isinstance(item, str)] if isinstance(value, (list, tuple)) else []


def _search(action: Action, path: str) -> str | None:
    """Only a plainly relative path is searched: what ~ or a variable stands for is up to the task's host."""
    if not path or path.startswith(("/", "~")) or "$" in path or "://" in path:
        return None
    try:
        return str(action.find_file("files", path))
    except AnsibleError:
        return None


def _host_has(action: Action, path: str, local: bool) -> bool:
    if local and not action.connection.become:
        return os.path.exists(os.path.join(action.loader.get_basedir(), path))
    # This runs as the module will: as its user, and in its folder.
    result = action.execute_command(f"test -e {shlex.quote(path)} && echo kubego:has || echo kubego:lacks")
    if "kubego:has" not in result["stdout"] and "kubego:lacks" not in result["stdout"]:
        raise AnsibleError(f"cannot look for {path} on the target: {result['stderr'].strip()}")
    return "kubego:has" in result["stdout"]
