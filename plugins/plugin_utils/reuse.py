"""Names the run to a binary, which then shares connections and credentials with the run's other tasks: see internal/helper."""

from __future__ import annotations

import multiprocessing
import os
from collections.abc import Callable, Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean

VARIABLE = "kubego_reuse_connections"
OFF = {"KUBEGO_RUN": ""}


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


def _run() -> str:
    # Tasks run in workers that the run's process forks, and inventories in that process itself.
    run = multiprocessing.parent_process() or multiprocessing.current_process()
    return f"{run.pid}:{constants.DEFAULT_LOCAL_TMP}"
