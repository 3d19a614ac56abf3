"""A plan as JSON, which other people's programs read: see docs/plan.md."""

from __future__ import annotations

import json
from typing import Any

from ..runtime import reviewed_plan
from .merge import Entry, Plan, Task, totals

# A new key leaves this as it is. A key that goes, or that changes its meaning, raises it.
FORMAT_VERSION = 1


def render(plan: Plan) -> str:
    document = _document(plan)
    if plan.review:
        document["review"] = {"version": reviewed_plan.VERSION, **plan.review.document()}
        document["review"]["checksum"] = reviewed_plan.checksum(document, plan.review.key)
    return json.dumps(document, indent=2) + "\n"


def _document(plan: Plan) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "check_mode": plan.check_mode,
        "complete": plan.complete,
        "totals": totals(plan.entries),
        "changes": [_change(entry) for entry in plan.entries],
        "unreported_tasks": [_task(task) for task in plan.unreported],
        "incomplete_reasons": [
            {"reason": reason.code, "message": reason.message, "task": _task(reason.task) if reason.task else None}
            for reason in plan.reasons
        ],
        "not_previewed_tasks": [_task(task) for task in sorted(plan.not_previewed.values())],
    }


def _change(entry: Entry) -> dict[str, Any]:
    return {
        "action": entry.action,
        "title": entry.title,
        "subject": entry.subject,
        "part_of": entry.part_of,
        "notes": entry.notes,
        "fields": [{key: changed.get(key) for key in ("path", "before", "after")} for changed in entry.fields],
        "check_mode": entry.check_mode,
        "failed": entry.failed,
        **({"temporary": True} if entry.temporary else {}),
        **({"unvalidated": True} if entry.unvalidated else {}),
        **({"contents": entry.contents} if entry.contents else {}),
        "tasks": [_task(task) for task in entry.tasks],
    }


def _task(task: Task) -> dict[str, str]:
    return {"name": task.name, "host": task.host}
