"""Carries modules' changes from Ansible's workers to the plan callback: see module_utils/ansible/changes.go.

A task's result would not do. Ansible shows callbacks none of it under no_log, and prints all of it after a failure.
"""

from __future__ import annotations

import fcntl
import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

from ansible import constants, context
from ansible.plugins.action import ActionBase

KEY = "_kubego_changes"

Execute = Callable[[dict[str, Any]], dict[str, Any]]

# The callback opens it before Ansible forks a worker, so each inherits it. It has no name for anyone else to open.
_journal: IO[bytes] | None = None


def start() -> None:
    """Make every later task list its changes."""
    global _journal
    if _journal is None:
        _journal = tempfile.TemporaryFile("a+b", buffering=0, dir=constants.DEFAULT_LOCAL_TMP)  # noqa: SIM115


def read() -> list[dict[str, Any]]:
    """Return a record for each module that changed something, or that did not say, in which case its report is None."""
    if _journal is None:
        return []
    _journal.seek(0)
    return [json.loads(line) for line in _journal.read().splitlines()]


def recording(action: ActionBase, task_vars: Mapping[str, Any], execute: Execute) -> Execute:
    """Wrap the execution of a module, so that its changes go to the journal and not into its result."""
    journal = _journal
    if journal is None:
        return execute

    def execute_and_record(args: dict[str, Any]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        try:
            result = execute({**args, KEY: _detail(action)})
            return result
        finally:
            report = result.pop(KEY, None)
            if report is None or report["changes"] or report.get("incomplete"):
                record = {
                    "task": action._task._uuid,
                    "host": task_vars.get("inventory_hostname", ""),
                    "check_mode": bool(action._task.check_mode),
                    "job": result.get("ansible_job_id"),
                    "report": report,
                }
                _append(journal, record)

    return execute_and_record


def _append(journal: IO[bytes], record: dict[str, Any]) -> None:
    # Unlike flock, this tells apart the processes that share one open file.
    fcntl.lockf(journal, fcntl.LOCK_EX)
    try:
        journal.write(f"{json.dumps(record)}\n".encode())
    finally:
        fcntl.lockf(journal, fcntl.LOCK_UN)


def _detail(action: ActionBase) -> str:
    task = action._task
    if task.no_log or action._play_context.no_log:
        return "actions"
    if not task.diff and (context.CLIARGS.get("diff") or constants.DIFF_ALWAYS or any(_diff_keywords(task))):
        return "names"
    return "fields"


def _diff_keywords(task: Any) -> Iterator[bool]:
    """Tell for the task and all around it whether it sets `diff`. By now an unset one reads as false too."""
    for role in task.get_dep_chain() or []:
        yield isinstance(getattr(role, "_diff", None), (bool, str))
    scope = task
    while scope is not None:
        source = scope.get_ds()
        yield isinstance(source, Mapping) and "diff" in source
        scope = getattr(scope, "_parent", None) or getattr(scope, "_play", None)
