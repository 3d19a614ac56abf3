"""Asks tasks to record their writes for a plan, or gives them the reviewed plan to keep to: see module_utils/review."""

from __future__ import annotations

import atexit
import multiprocessing
import os
from collections.abc import Mapping
from typing import Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean

from . import ansible_private, review_summary, reviewed_plan, store
from .ansible_private import Action

EXEMPT, UNKNOWN = "kubego_plan_exempt", "kubego_plan_unknown"

# What a task needs to know of the earlier ones' reports.
_PASSED_ON = ("origin", "done", "created", "placeholders")


def request(action: Action, task_vars: Mapping[str, Any], detail: str) -> dict[str, Any]:
    """Return the envelope's key that asks for a review, if the run has one. An unusable plan fails the task."""
    records = store.exists(store.RECORDING)
    if not records and not reviewed_plan.PATH:
        return {}
    plan = reviewed_plan.load() if reviewed_plan.PATH else None
    if records and plan and reviewed_plan.key() and not plan.key:
        raise AnsibleError(f"a plan cannot be made with {reviewed_plan.KEY} in a run that is held to one without")

    def variable(name: str) -> Any:
        return action.templar.template(task_vars[name]) if name in task_vars else None

    origin = {
        "task": ansible_private.task_id(action.task),
        "host": str(task_vars.get("inventory_hostname", "")),
        "call": os.urandom(8).hex(),
    }
    exempt = _is_exempt(variable(EXEMPT))
    if plan and exempt:
        # A worker's name for the task may hold a loop's item.
        name = "a task with no_log" if detail == "actions" else f"the task '{action.task.get_name()}'"
        store.append(store.REVIEWS, {"origin": origin, "exempt": name})
    earlier = [{key: report.get(key) for key in _PASSED_ON} for report in store.read(store.REVIEWS)]
    return {
        "review": {
            "origin": origin,
            "detail": detail,
            "key": plan.key if plan else reviewed_plan.key(),
            "record": records,
            "plan": plan and {"clusters": plan.clusters, "writes": plan.writes},
            "only_predicts": bool(action.task.check_mode and not context.CLIARGS.get("check")),
            "exempt": exempt,
            "unknown": _paths(variable(UNKNOWN)),
            "earlier": earlier,
        }
    }


def keep(report: Mapping[str, Any]) -> None:
    """Keep a task's answer. Its writes go apart, since only the callback reads them."""
    if report.get("clusters"):
        store.append(store.RECORDING, {key: report.get(key, []) for key in ("origin", "clusters", "writes")})
    if kept := {key: report[key] for key in ("done", "created", "placeholders", "unplanned") if key in report}:
        store.append(store.REVIEWS, {"origin": report["origin"], **kept})


def _is_exempt(setting: Any) -> bool:
    try:
        return setting is not None and bool(boolean(setting))
    except TypeError:
        raise AnsibleError(f"{EXEMPT} must be true or false, and is {setting!r}") from None


def _paths(setting: Any) -> list[str]:
    paths = [] if setting is None else [setting] if isinstance(setting, str) else setting
    if not isinstance(paths, (list, tuple)) or not all(isinstance(path, str) for path in paths):
        raise AnsibleError(f"{UNKNOWN} must be a list of paths, such as [metadata.annotations.deployed-at]")
    return list(map(str, paths))


# Ansible imports an action plugin in its main process before it forks a worker for the task. So all tasks get the
# plan as it was at first, and the run can end with its summary though no callback is enabled.
if reviewed_plan.PATH and multiprocessing.parent_process() is None:
    reviewed_plan.preload()
    atexit.register(review_summary.show)
