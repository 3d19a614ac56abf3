from __future__ import annotations

import itertools
import unittest
from typing import Any

from ansible_collections.kubego.core.plugins.plugin_utils.plan.merge import ACTIONS, Plan, Task, totals

TASK = Task("deploy", "localhost")


def report(action: str, name: str | None = "web", failed: bool = False, **more: Any) -> dict[str, Any]:
    subject = {} if name is None else {"subject": {"name": name}}
    return {"changes": [{"action": ACTIONS.index(action), **subject, **more}], "failed": failed}


def merged(*reports: dict[str, Any] | None) -> Plan:
    plan = Plan(check_mode=False, finished=True)
    for each in reports:
        plan.add(TASK, False, each)
    return plan


class MergeTest(unittest.TestCase):
    def test_actions_on_one_object(self) -> None:
        for actions, expected in {
            "create change": "create",
            "change change": "change",
            "change replace change": "replace",
            "change delete": "delete",
            "delete create": "replace",
            "delete create delete": "delete",
            "create delete": "create delete",
            "create delete create": "create replace",
        }.items():
            with self.subTest(actions):
                plan = merged(*map(report, actions.split()))
                self.assertEqual([entry.action for entry in plan.entries], expected.split())

    def test_a_temporary_object_replaces_no_deleted_one(self) -> None:
        plan = merged(report("delete"), report("create", temporary=True))
        self.assertEqual([(e.action, e.temporary) for e in plan.entries], [("delete", False), ("create", True)])

    def test_an_edit_that_is_made_again_is_listed_again(self) -> None:
        on, off = {"path": "p", "after": "on"}, {"path": "p", "before": "on"}
        plan = merged(*(report("change", fields=[changed]) for changed in (on, on, off, on)))
        self.assertEqual(plan.entries[0].fields, [on, off, on])

    def test_other_and_nameless_objects_stay_apart(self) -> None:
        plan = merged(*(report("delete", name) for name in ("a", "b", "", "", None, None)))
        self.assertEqual(totals(plan.entries), {"create": 0, "change": 0, "replace": 0, "delete": 6})

    def test_a_prediction_stays_apart_from_a_real_change(self) -> None:
        plan = merged(report("create"))
        plan.add(TASK, True, report("change"))
        self.assertEqual([(e.action, e.check_mode) for e in plan.entries], [("create", False), ("change", True)])

    def test_an_entry_gathers_its_tasks_notes_fields_and_failure(self) -> None:
        one, two, other = {"path": "one"}, {"path": "two"}, Task("deploy", "other")
        plan = merged(report("change", failed=True, fields=[one], notes=["why"]))
        plan.add(other, False, report("change", fields=[one, two], notes=["why"]))
        (entry,) = plan.entries
        self.assertEqual((entry.tasks, entry.notes, entry.fields), ([TASK, other], ["why"], [one, two]))
        self.assertTrue(entry.failed)

    def test_a_creation_or_deletion_has_no_fields(self) -> None:
        change = report("change", fields=[{"path": "one"}])
        self.assertEqual(merged(report("create"), change).entries[0].fields, [])
        self.assertEqual(merged(change, report("delete")).entries[0].fields, [])

    def test_two_contexts_lead_to_one_object(self) -> None:
        subject = {"cluster": "url", "name": "web"}
        plan = merged(*(report("change", subject={**subject, "context": name}) for name in "ab"))
        self.assertEqual(([entry.subject for entry in plan.entries], plan.contexts), ([subject], {"url": {"a", "b"}}))

    def test_the_order_is_the_same_whichever_host_comes_first(self) -> None:
        reports = [
            ("a", report("change", "web", title="release web")),
            ("b", report("change", "web", title="release web")),
            ("b", report("create", "z", title="ConfigMap z", part_of="release web")),
            ("c", report("create", "y", title="Secret y")),
            ("d", report("delete", None)),
            ("e", report("create", None)),
        ]
        for arrival in itertools.permutations(reports):
            plan = Plan(check_mode=False, finished=True)
            for host, each in arrival:
                plan.add(Task("deploy", host), False, each)
            plan.sort(several_hosts=True)
            self.assertEqual(
                [(entry.title, "".join(task.host for task in entry.tasks)) for entry in plan.entries],
                [("Secret y", "c"), ("release web", "ab"), ("ConfigMap z", "b"), (None, "d"), (None, "e")],
            )

    def test_complete_needs_every_report_and_the_end_of_the_run(self) -> None:
        self.assertTrue(merged(report("create")).complete)
        self.assertFalse(Plan(check_mode=False, finished=False).complete)
        self.assertEqual(merged(None, None).unreported, [TASK])
        partial = merged({**report("create"), "incomplete": True})
        self.assertEqual((partial.complete, len(partial.entries)), (False, 1))
