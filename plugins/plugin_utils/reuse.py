"""Names the run to a binary, and reaches the processes that last for the run: see internal/helper."""

from __future__ import annotations

import contextlib
import hashlib
import io
import multiprocessing
import os
import socket
from collections.abc import Callable, Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean

VARIABLE = "kubego_reuse_connections"
OFF = {"KUBEGO_RUN": ""}
GREETING_SECONDS = 1


def from_variables(variables: Mapping[str, Any], template: Callable[[Any], Any]) -> dict[str, str]:
    """Return what to add to a binary's environment, given the playbook's variables."""
    added = environment(template(variables[VARIABLE]) if VARIABLE in variables else None)
    # A port forward ends with the run, and so needs its name even without a helper.
    return {**OFF, "KUBEGO_RUN_WITHOUT_REUSE": _run()} if added == OFF else added


def environment(setting: Any) -> dict[str, str]:
    """Return what to add to a binary's environment, given the variable's value or None."""
    return {"KUBEGO_RUN": _run()} if is_on(VARIABLE, setting) else OFF


def is_on(variable: str, setting: Any) -> bool:
    """Read a variable that is true by default. If its setting is None, the environment has it in upper case."""
    if setting is None:
        setting = os.environ.get(variable.upper()) or True
    try:
        return bool(boolean(setting))
    except TypeError:
        raise AnsibleError(f"{variable} must be true or false, and is {setting!r}") from None


def key(folder: str, added: object) -> str:
    """Return a digest of what a process would inherit if it were started in the folder, with these additions.

    A process that is already running may stand in for that one only if it has the same key.
    """
    inherited = [sorted(os.environb.items()), added]
    with contextlib.suppress(OSError):  # as after `sudo -u` in another user's home
        found = os.stat(folder)
        inherited += [found.st_dev, found.st_ino]
    return hashlib.sha256(ascii(inherited).encode()).hexdigest()


def greeting(name: str, process: socket.socket, answer: io.BufferedReader) -> str:
    """Connect to the run's process of that name and return its key. Raise OSError if it is missing or stuck."""
    process.settimeout(GREETING_SECONDS)
    process.connect(os.path.join(constants.DEFAULT_LOCAL_TMP, f"{name}.socket"))
    line = answer.readline()
    process.settimeout(None)
    return line.decode().strip()


def _run() -> str:
    # Tasks run in workers that the run's process forks, and inventories in that process itself.
    run = multiprocessing.parent_process() or multiprocessing.current_process()
    return f"{run.pid}:{constants.DEFAULT_LOCAL_TMP}"
