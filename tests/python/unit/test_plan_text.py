from __future__ import annotations

import unittest
from typing import Any

from ansible_collections.kubego.core.plugins.plugin_utils.plan import text
from ansible_collections.kubego.core.plugins.plugin_utils.plan.merge import Entry, Plan, Task


def entry(cluster: str = "one", check_mode: bool = True, **more: Any) -> Entry:
    return Entry("change", check_mode, "Thing a", {"cluster": cluster}, None, **more)


def lines(*entries: Entry) -> list[str]:
    plan = Plan(check_mode=True, finished=True)
    plan.entries += entries
    return [line.text for line in text.render(plan)]


def field(before: Any, after: Any) -> list[str]:
    return [line[4:] for line in lines(entry(fields=[{"path": "p", "before": before, "after": after}]))[1:-2]]


class TextTest(unittest.TestCase):
    def test_an_empty_plan_says_so(self) -> None:
        self.assertEqual(lines(), ["No object or release changes."])

    def test_a_real_change_in_a_preview_is_marked_and_counted_apart(self) -> None:
        self.assertEqual(
            lines(entry(), entry(check_mode=False, failed=True)),
            [
                "~ change  Thing a",
                "~ change  Thing a (done, in spite of --check; its task failed)",
                "",
                "0 created, 1 changed, 0 replaced, 0 deleted.",
                "0 to create, 1 to change, 0 to replace, 0 to delete.",
            ],
        )

    def test_clusters_are_named_only_if_there_are_several(self) -> None:
        elsewhere = Entry("change", True, "File a", {}, None)
        self.assertEqual(lines(entry(), elsewhere)[:2], ["~ change  Thing a", "~ change  File a"])
        plan = Plan(check_mode=True, finished=True)
        plan.entries, plan.contexts = [elsewhere, entry("two"), entry(), entry("two")], {"two": {"prod", "admin"}}
        plan.sort(several_hosts=False)
        thing = "~ change  Thing a"
        self.assertEqual(
            [line.text for line in text.render(plan)][:-2],
            [
                "Cluster one:",
                thing,
                "",
                "Cluster admin, prod (two):",
                thing,
                thing,
                "",
                "Cluster not known:",
                "~ change  File a",
            ],
        )

    def test_no_log_leaves_the_name_of_the_task(self) -> None:
        hidden = Entry("delete", True, None, None, None, tasks=[Task("rotate", "localhost")])
        self.assertEqual(lines(hidden)[0], "- delete  something that no_log hides, in the task 'rotate'")

    def test_values(self) -> None:
        for before, after, expected in [
            (None, 0, ["p: (none) -> 0"]),
            (False, None, ["p: false -> (none)"]),
            ("1", 1, ['p: "1" -> 1']),
            ("a\nb\n", "a\nc\n", ["p:", "    a", "  - b", "  + c"]),
            ("a\nb", "a\nb\n", ["p:", "    a", "    b", "  + "]),
            ("a\nb", "a\n\x1b[2J\u202e", ["p:", "    a", "  - b", "  + \\x1b[2J\\u202e"]),
        ]:
            with self.subTest(after=after):
                self.assertEqual(field(before, after), expected)

    def test_long_values_are_shown_where_they_differ(self) -> None:
        start = "x" * 500
        self.assertEqual(field(start + "a", start + "b"), ["p:", f'  - ...{start[:40]}a"', f'  + ...{start[:40]}b"'])

    def test_what_is_left_out_is_counted(self) -> None:
        self.assertEqual(field(None, "a\n" * 60)[-1], "    and 10 more lines")
        self.assertEqual(field("a\n" * 5001, "b\nc\n")[-1], "  5001 lines -> 2 lines, too many to compare")
        many = entry(fields=[{"path": str(number), "after": 1} for number in range(53)])
        self.assertEqual(lines(many)[-3], "    and 3 more fields")
