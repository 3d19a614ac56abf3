"""What a task is asked to report beside its result, and where the frames that it answers with go.

The result would not do. Ansible shows callbacks none of it under no_log, and prints all of it after a failure.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ansible import constants, context

from . import ansible_private, envelope, store
from .ansible_private import Action, Result

Frames = Iterable[Mapping[str, Any]]


def requests(action: Action) -> dict[str, Any]:
    """Return the envelope's keys that ask for changes and notes."""
    wanted: dict[str, Any] = {}
    if store.exists(store.CHANGES):
        wanted["changes"] = _detail(action)
    # In a real run, the tasks after one with check_mode: true do not build on what it would have done.
    if action.task.check_mode and context.CLIARGS.get("check"):
        wanted["notes"] = store.read(store.NOTES)
    return wanted


def keep(action: Action, host: str, result: Result, frames: Frames) -> None:
    """Act on the frames of a task's channel and of its result. That is empty if the task was cut short."""
    received = _apply(result, frames)
    report = received.get("changes")
    if report and not result:
        report["incomplete"] = True
    if store.exists(store.CHANGES) and (report is None or any(map(report.get, ("changes", "incomplete", "failed")))):
        record = {
            "task": ansible_private.task_id(action.task),
            "host": host,
            "check_mode": bool(action.task.check_mode),
            "job": result.get("ansible_job_id"),
            "report": report,
        }
        store.append(store.CHANGES, record)


def keep_from_job(result: Result) -> None:
    """Act on the frames in the result of an async task that has ended."""
    if report := _apply(result, ()).get("changes"):
        store.append(store.JOBS, {"job": result["ansible_job_id"], "report": report})


def _apply(result: Result, frames: Frames) -> dict[str, Any]:
    received = {key: value for frame in (*frames, *result.pop(envelope.KEY, ())) for key, value in frame.items()}
    if received.get("sensitive") and result:
        ansible_private.hide_when_verbose(result)
    if "notes" in received:
        store.append(store.NOTES, *received["notes"])
    return received


def _detail(action: Action) -> str:
    task = action.task
    if task.no_log or action.play_context.no_log:
        return "actions"
    if not task.diff and (context.CLIARGS.get("diff") or constants.DIFF_ALWAYS or ansible_private.may_set_diff(task)):
        return "names"
    return "fields"
