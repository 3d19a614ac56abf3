"""The end of a run that was held to a plan: what was planned and not done, and which tasks were exempt."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.utils.display import Display

from . import reviewed_plan, store

_LISTINGS = ("syntax", "listhosts", "listtasks", "listtags")


def show() -> None:
    # Each collection on this runtime has a copy of this function.
    if "check" not in context.CLIARGS or any(map(context.CLIARGS.get, _LISTINGS)) or store.exists(store.SUMMARISED):
        return
    store.append(store.SUMMARISED)
    try:
        plan = reviewed_plan.load()
        summary = list(lines(plan.writes, store.read(store.REVIEWS)))
        if os.environ.get(reviewed_plan.KEY) and not plan.key:
            summary.append(f"The plan was made without {reviewed_plan.KEY}, so hidden values were not compared.")
    except AnsibleError as error:
        summary = [f"Not used: {error}"]
    # A program reads what such a callback prints.
    aside = "json" in constants.DEFAULT_STDOUT_CALLBACK
    if not aside:
        Display().banner("REVIEWED PLAN")
    for line in [*summary, ""]:
        Display().display("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), stderr=aside)


def lines(writes: Sequence[Mapping[str, Any]], reports: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    done: dict[int, set[str]] = {}
    for report in reports:
        for index, fields in report.get("done", {}).items():
            done.setdefault(int(index), set()).update(fields)
    left = [line for index, write in enumerate(writes) if (line := _left(write, done.get(index)))]
    yield "Planned and not done:" if left else "All that was planned was done."
    yield from left
    exempt: dict[tuple[str, str], list[str]] = {}
    for report in reports:
        if "exempt" in report:
            # The report of each part of a task has a suffix to the call.
            same_call = (other for other in reports if other["origin"]["call"].startswith(report["origin"]["call"]))
            written = exempt.setdefault((report["exempt"], report["origin"]["host"]), [])
            written += [line for other in same_call for line in other.get("unplanned", ())]
    if exempt:
        yield "Exempt from the plan, by kubego_plan_exempt:"
    for (name, host), written in exempt.items():
        yield f"  {name} on {host}" + (f": {', '.join(dict.fromkeys(written))}" if written else "")


def _left(write: Mapping[str, Any], done: set[str] | None) -> str | None:
    line = f"  {write['action']} {write.get('title', 'something that no_log hides')}"
    if done is None:
        return line
    # A change that no server validated may list fields that prove to need none.
    if write["action"] != "change" or write.get("unvalidated"):
        return None
    paths = [field.get("path", "a hidden field") for field in write.get("fields", ()) if field["id"] not in done]
    return f"{line}: {', '.join(dict.fromkeys(paths))}" if paths else None
