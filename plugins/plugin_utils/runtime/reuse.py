"""Names the run to a binary, so that its tasks share connections and credentials: see internal/helper."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Mapping
from typing import Any

from ansible import constants

from . import settings

CONNECTIONS, CREDENTIALS = "kubego_reuse_connections", "kubego_reuse_credentials"
OFF = {"KUBEGO_RUN": ""}


def from_variables(variables: Mapping[str, Any], template: Callable[[Any], Any]) -> dict[str, str]:
    """Return what to add to a binary's environment, given the playbook's variables."""
    added = environment(
        *(template(variables[name]) if name in variables else None for name in (CONNECTIONS, CREDENTIALS))
    )
    # A port forward ends with the run, and so needs its name even without a helper.
    return {**OFF, "KUBEGO_RUN_WITHOUT_REUSE": _run()} if added == OFF else added


def environment(connections: Any, credentials: Any) -> dict[str, str]:
    """Return what to add to a binary's environment, given the value of each variable or None."""
    if not settings.is_on(CONNECTIONS, connections):
        return OFF
    keep = settings.read(CREDENTIALS, credentials)
    return {"KUBEGO_RUN": _run(), CREDENTIALS.upper(): "" if keep is None else str(keep).lower()}


def _run() -> str:
    # Tasks run in workers that the run's process forks, and inventories in that process itself.
    run = multiprocessing.parent_process() or multiprocessing.current_process()
    return f"{run.pid}:{constants.DEFAULT_LOCAL_TMP}"
