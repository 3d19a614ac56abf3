"""A plan as a pull request's comment. Only fixed words stand outside a code block, where nothing is markup."""

from __future__ import annotations

import re

from . import text
from .merge import Plan

# In bytes. GitHub refuses a comment of over 65,536 characters.
_MAX_SUMMARY = 10_000
_MAX_CHANGES = 45_000
_MAX_WIDTH = 1000


def render(plan: Plan) -> str:
    heading = ("Plan" if plan.check_mode else "Changes") + ("" if plan.complete else " (incomplete)")
    parts = [f"### {heading}", _block("text", text.summary(plan), _MAX_SUMMARY)]
    if plan.entries:
        parts.append(_block("diff", text.changes(plan), _MAX_CHANGES))
    return "\n\n".join(parts) + "\n"


def _block(language: str, lines: list[text.Line], room: int) -> str:
    shown: list[str] = []
    for line in lines:
        clipped = line.text if len(line.text) <= _MAX_WIDTH else line.text[:_MAX_WIDTH] + "..."
        room -= len(clipped.encode()) + 1
        if room < 0:
            break
        shown.append(clipped)
    content = "\n".join(shown)
    # Only a run of backticks as long as the fence can end the block.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    left_out = len(lines) - len(shown)
    rest = f"\n\n**Cut short: {left_out} more lines do not fit in a comment.**" if left_out else ""
    return f"{fence}{language}\n{content}\n{fence}{rest}"
