"""What the ends of tasks say about a plan, beyond our modules' reports: failures, skips and other collections."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ansible.plugins.loader import module_loader

from .merge import Gap, Plan, Task

# Their modules write to clusters and give no report. A name that our redirects answer resolves to kubego.core.
_OTHER_COLLECTIONS = ("kubernetes.core", "community.okd", "kubevirt.core")
_READERS = ("_info", ".k8s_log", ".helm_template")
_COMMANDS = ("command", "shell", "script", "raw", "k8s_exec")


class Outcome(NamedTuple):
    action: str
    collections: tuple[str, ...]
    check_mode: bool
    failed: bool
    changed: bool
    has_changed_when: bool
    skipped: bool
    # no_log hides whether `when` or check mode skipped a task.
    maybe_by_condition: bool


def of(task: Any, data: Mapping[str, Any], status: str) -> Outcome | None:
    """Describe the end of a task or of a loop's item, unless it was not meant to run."""
    skipped = status == "skipped"
    # `when: not ansible_check_mode` keeps a task from the preview just as check mode's own skip does.
    by_condition = "skip_reason" in data and "ansible_check_mode" not in str(data.get("false_condition"))
    if skipped and (by_condition or not task.check_mode):
        return None
    return Outcome(
        action=str(task.action),
        collections=tuple(task.collections or ()),
        check_mode=bool(task.check_mode),
        failed=status == "failed",
        changed=bool(data.get("changed")),
        has_changed_when=task.changed_when not in (None, []),
        skipped=skipped,
        maybe_by_condition=skipped and "censored" in data and bool(task.when),
    )


def add(plan: Plan, task: Task, outcome: Outcome) -> None:
    if outcome.failed and (plan.check_mode or outcome.check_mode):
        plan.gaps.add((Gap.FAILED, task))
    if not (outcome.skipped or outcome.changed or outcome.has_changed_when):
        return
    found = module_loader.find_plugin_with_context(outcome.action, collection_list=list(outcome.collections))
    module = str(found.resolved_fqcn)
    is_command = module.rpartition(".")[2] in _COMMANDS
    if found.plugin_resolved_collection in _OTHER_COLLECTIONS:
        if outcome.skipped or not module.endswith(_READERS):
            plan.gaps.add((Gap.OTHER_COLLECTION, task))
    elif outcome.skipped:
        if is_command or not outcome.maybe_by_condition:
            plan.not_previewed[task.identifier, task.host] = task
    elif is_command and outcome.check_mode and outcome.changed:
        # With `creates` or `removes`, a command that would run is changed, not skipped.
        plan.not_previewed[task.identifier, task.host] = task
