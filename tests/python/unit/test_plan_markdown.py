from __future__ import annotations

import unittest

from ansible_collections.kubego.core.plugins.plugin_utils.plan import markdown
from ansible_collections.kubego.core.plugins.plugin_utils.plan.merge import Entry, Plan, Task


class MarkdownTest(unittest.TestCase):
    def test_markup_stays_inside_code_blocks(self) -> None:
        markup = "a\n````\r<b>@team</b> [x](y) | #1"
        plan = Plan(check_mode=True, finished=True)
        plan.entries.append(Entry("change", True, markup, {}, None, fields=[{"path": "p", "after": "```\n@team"}]))
        plan.add(Task(markup, "h"), True, None)
        spelled = r"a\n````\r<b>@team</b> [x](y) | #1"
        self.assertEqual(
            markdown.render(plan).splitlines(),
            [
                "### Plan (incomplete)",
                "",
                "`````text",
                "0 to create, 1 to change, 0 to replace, 0 to delete.",
                f"Incomplete: the task '{spelled}' on h did not report what it changed.",
                "`````",
                "",
                "`````diff",
                f"~ change  {spelled}",
                "    p:",
                "      + ```",
                "      + @team",
                "`````",
            ],
        )

    def test_a_long_plan_fits_in_a_comment_and_keeps_its_totals(self) -> None:
        plan = Plan(check_mode=True, finished=True)
        plan.entries += [Entry("delete", True, "`" * 2000, {}, None)] * 100
        for number in range(100):
            plan.add(Task("`" * 2000, str(number)), True, None)
        comment = markdown.render(plan)
        self.assertLess(len(comment.encode()), 65536)
        self.assertIn("100 to delete.", comment)
        self.assertTrue(comment.endswith("`\n\n**Cut short: 56 more lines do not fit in a comment.**\n"))
