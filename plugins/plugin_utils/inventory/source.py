"""The connections that an inventory file lists, as the inventory and the connection plugin both read them."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.common.text.converters import to_text
from ansible.parsing.dataloader import DataLoader

FILE_OPTIONS = {"ca_cert", "ssl_ca_cert", "client_cert", "cert_file", "client_key", "key_file"}


def connections(loader: DataLoader, path: str) -> list[dict[str, Any]]:
    """Return the file's connections as JSON-ready data: vaulted values decrypted, and paths absolute.

    A file that lists none has one, with no options. A vaulted kubeconfig is left for files.decrypt.
    """
    # ansible-core 2.17 turned this parameter from a boolean into a choice.
    uncached = (
        False if isinstance(inspect.signature(loader.load_from_file).parameters["cache"].default, bool) else "none"
    )
    config = loader.load_from_file(path, cache=uncached)
    if not isinstance(config, Mapping):
        raise AnsibleError(f"{path} is not an inventory file: it must hold a dictionary")
    entries = config.get("connections") or [{}]
    if not isinstance(entries, list) or not all(isinstance(entry, Mapping) for entry in entries):
        raise AnsibleError(f"connections in {path} must be a list of dictionaries")
    folder = os.path.dirname(os.path.abspath(path))
    return [{key: _anchor(key, value, folder) for key, value in _plain(entry).items()} for entry in entries]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, (bool, int, float)):
        return value
    # This decrypts an inline !vault value.
    return to_text(value)


def _anchor(option: str, value: Any, folder: str) -> Any:
    if option == "kubeconfig" and isinstance(value, list):
        return [_anchor(option, item, folder) for item in value]
    if not isinstance(value, str) or not value:
        return value
    if option in FILE_OPTIONS:
        return _absolute(value, folder)
    if option == "kubeconfig" and "\n" not in value and not value.lstrip().startswith(("{", "[")):
        return os.pathsep.join(_absolute(part, folder) for part in value.split(os.pathsep) if part)
    return value


def _absolute(path: str, folder: str) -> str:
    return os.path.join(folder, os.path.expanduser(os.path.expandvars(path)))
