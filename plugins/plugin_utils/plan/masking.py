"""Hides in a plan the secrets that ansible-core 2.22 and later hide on the screen, such as vaulted values.

Masking the output would not do: by then a value may be clipped, escaped or split into lines, and no longer match.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..runtime import secret_masker
from .merge import Plan, Task


def apply(plan: Plan) -> None:
    """Call this after merging, since two masked names may read alike."""
    mask = secret_masker.load()

    def value(item: Any) -> Any:
        if isinstance(item, dict):
            return {mask(key): value(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [value(inner) for inner in item]
        if item is None or isinstance(item, bool):
            return item
        # A secret of digits may have become a number.
        masked = mask(str(item))
        return item if masked == str(item) else masked

    def values(record: dict[str, Any]) -> dict[str, Any]:
        return {key: value(item) for key, item in record.items()}

    def task(item: Task) -> Task:
        return replace(item, name=mask(item.name), host=mask(item.host))

    for entry in plan.entries:
        entry.title, entry.part_of, entry.notes = value([entry.title, entry.part_of, entry.notes])
        entry.subject = entry.subject and values(entry.subject)
        if entry.contents:
            entry.contents = {**values(entry.contents), "objects": entry.contents["objects"]}
        entry.fields = [values(changed) for changed in entry.fields]
        entry.tasks = [task(item) for item in entry.tasks]
    if plan.review:
        plan.review.hide(value)
    plan.gaps = {(gap, task(item)) for gap, item in plan.gaps}
    plan.not_previewed = {key: task(item) for key, item in plan.not_previewed.items()}
    plan.pending_playbooks = value(plan.pending_playbooks)
    plan.contexts = {mask(cluster): set(map(mask, names)) for cluster, names in plan.contexts.items()}
