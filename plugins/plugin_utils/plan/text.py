"""A plan as lines for a terminal."""

from __future__ import annotations

import difflib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .merge import Entry, Plan, totals

_SIGNS = {"create": "+", "change": "~", "replace": "!", "delete": "-"}
_INDENT = " " * 4

_MAX_FIELDS = 50
_MAX_NAMES = 20
_MAX_DIFF_LINES = 50
_MAX_WIDTH = 160
# The time that difflib takes can grow with the square of this.
_MAX_COMPARED_LINES = 5000


class Line(NamedTuple):
    text: str
    # The action whose colour it has, if any.
    action: str | None = None


def render(plan: Plan) -> list[Line]:
    return [*changes(plan), *([Line("")] if plan.entries else []), *summary(plan)]


def changes(plan: Plan) -> list[Line]:
    return [line._replace(text=_printable(line.text)) for line in _change_lines(plan)]


def summary(plan: Plan) -> list[Line]:
    return [line._replace(text=_printable(line.text)) for line in _summary_lines(plan)]


def _printable(text: str) -> str:
    """Spell out what a terminal would act on, such as an escape, a carriage return or a change of direction."""
    return "".join(c if c.isprintable() or c == "\t" else c.encode("unicode_escape").decode() for c in text)


def _change_lines(plan: Plan) -> Iterator[Line]:
    several_clusters, cluster = plan.several_clusters, None
    for entry in plan.entries:
        if several_clusters and entry.cluster != cluster:
            if cluster is not None:
                yield Line("")
            cluster = entry.cluster
            yield Line(_heading(cluster, plan.contexts.get(cluster, set())))
        yield Line(_headline(entry, plan.check_mode), entry.action)
        if entry.contents:
            yield from (Line(_INDENT + line, "delete") for line in _contents_lines(entry.contents))
        for changed in entry.fields[:_MAX_FIELDS]:
            yield from (line._replace(text=_INDENT + line.text) for line in _field_lines(changed))
        if len(entry.fields) > _MAX_FIELDS:
            yield Line(f"{_INDENT}and {len(entry.fields) - _MAX_FIELDS} more fields")


def _contents_lines(contents: Mapping[str, Any]) -> Iterator[str]:
    count, bound = contents["objects"], "at least " if contents["unlisted"] else ""
    yield f"deletes {bound}{count} {'object' if count == 1 else 'objects'} with it"
    for key, label in (("claims", "claims"), ("releases", "releases"), ("unlisted", "could not list")):
        if names := contents[key]:
            rest = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
            yield f"{label}: {', '.join(names[:_MAX_NAMES])}{rest}"


def _summary_lines(plan: Plan) -> Iterator[Line]:
    if not plan.entries:
        yield Line("No object or release changes.")
    yield from _totals(plan)
    if count := len({identifier for identifier, _ in plan.not_previewed}):
        yield Line(f"Not previewed: {count} {'task' if count == 1 else 'tasks'} that check mode skipped.")
    if plan.review:
        yield from map(Line, plan.review.remarks())
    for reason in plan.reasons:
        yield Line(f"Incomplete: {reason.message}.", "delete")


def _heading(cluster: str, contexts: set[str]) -> str:
    if not cluster:
        return "Cluster not known:"
    # Many kubeconfigs call their context "default", so the address stays.
    return f"Cluster {', '.join(sorted(contexts))} ({cluster}):" if contexts else f"Cluster {cluster}:"


def _headline(entry: Entry, check_mode: bool) -> str:
    notes = [f"in {entry.part_of}"] if entry.part_of else []
    notes += ["temporary"] if entry.temporary else []
    notes += entry.notes
    notes += ["not validated"] if entry.unvalidated else []
    if entry.check_mode != check_mode:
        notes.append("not done: check mode" if entry.check_mode else "done, in spite of --check")
    if entry.failed:
        notes.append("its task failed")
    title = entry.title or f"something that no_log hides, in the task '{entry.tasks[0].name}'"
    return f"{_SIGNS[entry.action]} {entry.action:<7} {title}" + (f" ({'; '.join(notes)})" if notes else "")


def _totals(plan: Plan) -> Iterator[Line]:
    for check_mode, pattern in (
        (False, "{create} created, {change} changed, {replace} replaced, {delete} deleted."),
        (True, "{create} to create, {change} to change, {replace} to replace, {delete} to delete."),
    ):
        entries = [entry for entry in plan.entries if entry.check_mode == check_mode]
        if entries:
            yield Line(pattern.format(**totals(entries)))


def _field_lines(changed: Mapping[str, Any]) -> Iterator[Line]:
    path, before, after = changed["path"], changed.get("before"), changed.get("after")
    values = [value for value in (before, after) if value is not None]
    if all(isinstance(value, str) for value in values) and any("\n" in value.rstrip("\n") for value in values):
        yield Line(f"{path}:")
        yield from _text_diff(before or "", after or "")
    elif before is None:
        yield Line(f"{path}: (none) -> {_clipped(_spelled(after))}")
    elif after is None:
        yield Line(f"{path}: {_clipped(_spelled(before))} -> (none)")
    elif len(_spelled(before) + _spelled(after)) <= _MAX_WIDTH:
        yield Line(f"{path}: {_spelled(before)} -> {_spelled(after)}")
    else:
        yield Line(f"{path}:")
        yield from _signed([_spelled(before)], [_spelled(after)])


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _text_diff(before: str, after: str) -> Iterator[Line]:
    older, newer = (text.split("\n") if text else [] for text in (before, after))
    # A final line break shows, as an empty line, only if the other text lacks it.
    if all(not lines or not lines[-1] for lines in (older, newer)):
        older, newer = older[:-1], newer[:-1]
    if max(len(older), len(newer)) > _MAX_COMPARED_LINES:
        yield Line(f"  {len(older)} lines -> {len(newer)} lines, too many to compare")
        return
    lines = list(_hunks(older, newer))
    yield from lines[:_MAX_DIFF_LINES]
    if len(lines) > _MAX_DIFF_LINES:
        yield Line(f"    and {len(lines) - _MAX_DIFF_LINES} more lines")


def _hunks(older: list[str], newer: list[str]) -> Iterator[Line]:
    for number, hunk in enumerate(difflib.SequenceMatcher(None, older, newer).get_grouped_opcodes(2)):
        if number:
            yield Line("    ...")
        for kind, old_start, old_end, new_start, new_end in hunk:
            if kind == "equal":
                yield from _prefixed(" ", older[old_start:old_end], None)
            else:
                yield from _signed(older[old_start:old_end], newer[new_start:new_end])


def _signed(removed: list[str], added: list[str]) -> Iterator[Line]:
    """Show long lines from shortly before the place where they part."""
    start = 0
    if removed and added and max(map(len, removed + added)) > _MAX_WIDTH:
        start = max(0, len(os.path.commonprefix(removed + added)) - _MAX_WIDTH // 4)
    yield from _prefixed("-", removed, "delete", start)
    yield from _prefixed("+", added, "create", start)


def _prefixed(sign: str, lines: Iterable[str], action: str | None, start: int = 0) -> Iterator[Line]:
    return (Line(f"  {sign} {_clipped(line, start)}", action) for line in lines)


def _clipped(text: str, start: int = 0) -> str:
    end = start + _MAX_WIDTH
    return ("..." if start else "") + text[start:end] + ("..." if len(text) > end else "")
