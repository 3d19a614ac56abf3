"""What a task is asked to report beside its result, and where the frames that it answers with go.

The result would not do. Ansible shows callbacks none of it under no_log, and prints all of it after a failure.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ansible import constants, context

from . import ansible_private, envelope, notes, review, store
from .ansible_private import Action, Result

Frames = Iterable[Mapping[str, Any]]


def requests(action: Action, host: str) -> dict[str, Any]:
    """Return the envelope's keys that ask for changes and notes."""
    wanted: dict[str, Any] = {}
    if store.exists(store.CHANGES):
        wanted["changes"] = detail(action)
    if notes.are_kept() and not action.task.async_val:
        wanted["preview"] = True
        if (machine := _machine(action, host)) != notes.CONTROLLER:
            wanted["notes"] = notes.for_host(machine)
    return wanted


def keep(action: Action, host: str, result: Result, frames: Frames) -> None:
    """Act on the frames of a task's channel and of its result. That is empty if the task was cut short."""
    frames = [*frames, *result.pop(envelope.KEY, ())]
    notes.keep((frame["note"] for frame in frames if "note" in frame), _machine(action, host), _has_no_log(action))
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
    if report := _apply(result, result.pop(envelope.KEY, ())).get("changes"):
        store.append(store.JOBS, {"job": result["ansible_job_id"], "report": report})


def _apply(result: Result, frames: Frames) -> dict[str, Any]:
    received = {key: value for frame in frames for key, value in frame.items()}
    # A task has a report for each of its parts.
    for part, report in enumerate(frame["review"] for frame in frames if "review" in frame):
        review.keep({**report, "origin": {**report["origin"], "call": f"{report['origin']['call']}.{part}"}})
    if received.get("sensitive") and result:
        ansible_private.hide_when_verbose(result)
    return received


def _machine(action: Action, host: str) -> str:
    return notes.CONTROLLER if action.connection.transport == "local" else str(action.task.delegate_to or host)


def _has_no_log(action: Action) -> bool:
    return bool(action.task.no_log or action.play_context.no_log)


def detail(action: Action) -> str:
    task = action.task
    if _has_no_log(action):
        return "actions"
    if not task.diff and (context.CLIARGS.get("diff") or constants.DIFF_ALWAYS or ansible_private.may_set_diff(task)):
        return "names"
    return "fields"
