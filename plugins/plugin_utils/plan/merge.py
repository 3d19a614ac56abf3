"""A run's plan: what its tasks reported, gathered into one entry for each thing that changed."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from .review import Review

# In the order of Action in module_utils/ansible/changes.go.
ACTIONS = ("create", "change", "replace", "delete")

# What one action followed by another amounts to. Any other pair, such as create and delete, stays two entries.
_COMBINED = {
    **{(action, action): action for action in ACTIONS},
    ("create", "change"): "create",
    ("create", "replace"): "create",
    ("change", "replace"): "replace",
    ("change", "delete"): "delete",
    ("replace", "create"): "replace",
    ("replace", "change"): "replace",
    ("replace", "delete"): "delete",
    ("delete", "create"): "replace",
}


class Gap(str, Enum):
    """Why a task may change more than the plan lists."""

    NO_REPORT = "no_report"
    PARTIAL_REPORT = "partial_report"
    FAILED = "task_failed"
    OTHER_COLLECTION = "other_collection"


_GAP_WORDS = {
    Gap.NO_REPORT: "did not report what it changed",
    Gap.PARTIAL_REPORT: "could not list all its changes",
    Gap.FAILED: "failed in the preview, so the real run may do more",
    Gap.OTHER_COLLECTION: "uses another collection's Kubernetes module, whose changes are not listed",
}


@dataclass(frozen=True, order=True)
class Task:
    name: str
    host: str
    # Tells apart tasks of one name.
    identifier: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Reason:
    """Why a plan is incomplete."""

    code: str
    message: str
    task: Task | None = None


@dataclass
class Entry:
    action: str
    check_mode: bool
    # These three are None under no_log.
    title: str | None
    subject: dict[str, str] | None
    part_of: str | None
    notes: list[str] = field(default_factory=list)
    fields: list[dict[str, Any]] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    failed: bool = False
    temporary: bool = False
    # The server has not seen it as a dry run.
    unvalidated: bool = False
    # What goes with a deleted Namespace or CRD.
    contents: dict[str, Any] | None = None

    @property
    def cluster(self) -> str:
        return (self.subject or {}).get("cluster", "")


class Plan:
    def __init__(self, check_mode: bool, finished: bool) -> None:
        self.check_mode = check_mode
        # False if a host failed or was unreachable.
        self.finished = finished
        self.entries: list[Entry] = []
        self.gaps: set[tuple[Gap, Task]] = set()
        # Those on the command line that have not come to their recap.
        self.pending_playbooks: list[str] = []
        # What check mode skipped. It leaves the plan complete, which speaks only of the modules that it knows.
        self.not_previewed: dict[tuple[str, str], Task] = {}
        # The kubeconfig's contexts by which tasks reached each cluster.
        self.contexts: dict[str, set[str]] = {}
        # Set in a preview that writes a file.
        self.review: Review | None = None
        self._latest: dict[tuple[bool, str], Entry] = {}

    @property
    def complete(self) -> bool:
        return not self.reasons

    @property
    def unreported(self) -> list[Task]:
        return sorted({task for gap, task in self.gaps if gap in (Gap.NO_REPORT, Gap.PARTIAL_REPORT)})

    @property
    def reasons(self) -> list[Reason]:
        reasons = [
            Reason(gap.value, f"the task '{task.name}' on {task.host} {_GAP_WORDS[gap]}", task)
            for gap, task in sorted(self.gaps)
        ]
        if not self.finished:
            reasons.append(Reason("host_failed", "a host failed or was unreachable, so its later tasks did not run"))
        for name in self.pending_playbooks:
            reasons.append(Reason("playbook_not_run", f"the playbook {name} has not run to its end"))
        return reasons

    def add(self, task: Task, check_mode: bool, report: Mapping[str, Any] | None) -> None:
        """Take in a module's report, which is None if it never came."""
        if report is None:
            self.gaps.add((Gap.NO_REPORT, task))
            return
        if report.get("incomplete"):
            self.gaps.add((Gap.PARTIAL_REPORT, task))
        # Ansible calls it no failure under `failed_when: false`.
        if check_mode and report["failed"]:
            self.gaps.add((Gap.FAILED, task))
        for change in report["changes"]:
            entry = self._entry_for(change, check_mode)
            entry.failed = entry.failed or report["failed"]
            entry.tasks = _distinct([*entry.tasks, task])
            entry.notes = _distinct([*entry.notes, *change.get("notes", [])])
            entry.unvalidated = entry.unvalidated or change.get("unvalidated", False)
            entry.contents = entry.contents or change.get("contents")
            has_fields = entry.action in ("change", "replace")
            entry.fields = _without_repeats([*entry.fields, *change.get("fields", [])]) if has_fields else []

    def sort(self, several_hosts: bool) -> None:
        """Group by cluster. Hosts race, even for which of them changes an object, so with several only names count."""
        if several_hosts:
            for entry in self.entries:
                entry.tasks.sort()
                if len({task.host for task in entry.tasks}) > 1:
                    entry.notes.sort()
                    entry.fields.sort(key=lambda changed: changed["path"])
            self.entries.sort(key=_by_name)
        if self.several_clusters:
            self.entries.sort(key=lambda entry: (not entry.cluster, entry.cluster))

    @property
    def several_clusters(self) -> bool:
        return len({entry.cluster for entry in self.entries} - {""}) > 1

    def _entry_for(self, change: Mapping[str, Any], check_mode: bool) -> Entry:
        action, subject = ACTIONS[change["action"]], change.get("subject")
        # Two contexts may lead to one object.
        if subject and "context" in subject:
            subject = dict(subject)
            self.contexts.setdefault(subject["cluster"], set()).add(subject.pop("context"))
        key = check_mode, json.dumps(subject, sort_keys=True)
        earlier = self._latest.get(key)
        # A temporary object does not take the place of a deleted one.
        if earlier and earlier.action == "delete" and change.get("temporary"):
            earlier = None
        if earlier and (earlier.action, action) in _COMBINED:
            earlier.action = _COMBINED[earlier.action, action]
            earlier.temporary = earlier.temporary and change.get("temporary", False)
            return earlier
        entry = Entry(action, check_mode, change.get("title"), subject, change.get("part_of"))
        entry.temporary = change.get("temporary", False)
        self.entries.append(entry)
        # Two that have no name cannot be known to be the same.
        if subject and subject.get("name"):
            self._latest[key] = entry
        return entry


def _by_name(entry: Entry) -> tuple[Any, ...]:
    """A release's objects follow it. The entries of one object are equal, and so keep their order."""
    title, subject = entry.title or "", entry.subject or {}
    nameless = () if subject.get("name") else (entry.tasks, entry.action)
    return not title, entry.part_of or title, bool(entry.part_of), title, sorted(subject.items()), nameless


def totals(entries: Iterable[Entry]) -> dict[str, int]:
    actions = [entry.action for entry in entries]
    return {action: actions.count(action) for action in ACTIONS}


def _without_repeats(fields: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Drop an edit that several hosts report, but not one that is undone and then made again."""
    kept: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for changed in fields:
        if latest.get(changed["path"]) != changed:
            kept.append(changed)
        latest[changed["path"]] = changed
    return kept


def _distinct(items: list[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())
