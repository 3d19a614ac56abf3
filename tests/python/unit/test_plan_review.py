from __future__ import annotations

import json
import sys
import unittest
from types import SimpleNamespace
from typing import Any
from unittest import mock

from ansible_collections.kubego.core.plugins.plugin_utils.plan import json_file, masking
from ansible_collections.kubego.core.plugins.plugin_utils.plan.merge import Plan
from ansible_collections.kubego.core.plugins.plugin_utils.plan.review import Review
from ansible_collections.kubego.core.plugins.plugin_utils.runtime import review_summary, reviewed_plan


def report(call: str, *writes: dict[str, Any]) -> dict[str, Any]:
    return {"origin": {"task": "t", "host": "h", "call": call}, "clusters": [{"id": "c"}], "writes": list(writes)}


def change(title: str, *fields: dict[str, Any]) -> dict[str, Any]:
    return {"action": "change", "object": title, "title": title, "fields": list(fields)}


def document(key: str) -> Any:
    vaulted = {"id": "1", "after": "digest", "values": [None, "a vaulted b"], "digested": [None, "a vaulted b", None]}
    plain = {"id": "2", "after": "digest", "digested": [None, "unlisted", None]}
    plan = Plan(check_mode=True, finished=True)
    plan.review = Review.gather([report("a", change("x", vaulted, plain))], {}, key)
    secrets = SimpleNamespace(mask_secrets=lambda text: text.replace("vaulted", "$REDACTED$"))
    with mock.patch.dict(sys.modules, {"ansible.module_utils.secrets": secrets}):
        masking.apply(plan)
    return json.loads(json_file.render(plan))


class ReviewTest(unittest.TestCase):
    def test_what_ansible_masks_has_only_a_keyed_digest(self) -> None:
        for key, digest in (("", "hidden"), ("key", "digest")):
            fields = document(key)["review"]["writes"][0]["fields"]
            self.assertEqual(fields, [{"id": "1", "after": digest}, {"id": "2", "after": "digest"}])

    def test_the_checksum_ties_the_changes_to_the_writes(self) -> None:
        plan = document("key")
        self.assertEqual(reviewed_plan.checksum(plan, "key"), plan["review"]["checksum"])
        self.assertNotEqual(reviewed_plan.checksum(plan, ""), plan["review"]["checksum"])
        edits: list[dict[str, Any]] = [{"changes": [{}]}, {"complete": not plan["complete"]}, {"totals": {}}]
        for edit in edits:
            self.assertNotEqual(reviewed_plan.checksum({**plan, **edit}, "key"), plan["review"]["checksum"])

    def test_writes_are_sorted_and_keep_their_order_within_an_object(self) -> None:
        first, second = report("1", change("b", {"id": "z"})), report("2", change("a"), change("b", {"id": "y"}))
        writes = Review.gather([first, second, first], {}, "").writes
        expected = [("a", []), ("b", [{"id": "z"}]), ("b", [{"id": "y"}])]
        self.assertEqual([(write["title"], write["fields"]) for write in writes], expected)

    def test_the_summary_names_the_fields_that_are_left(self) -> None:
        writes = [change("a", {"id": "1", "path": "x"}, {"id": "2", "path": "y"}), change("b"), change("c")]
        lines = review_summary.lines(writes, [{"origin": {}, "done": {"0": ["1"], "1": []}}])
        self.assertEqual(list(lines), ["Planned and not done:", "  change a: y", "  change c"])

    def test_the_summary_names_what_each_part_of_an_exempt_task_wrote(self) -> None:
        reports: list[dict[str, Any]] = [{**report("a"), "exempt": "the task"}]
        reports += [{**report(call), "unplanned": [f"create {call}"]} for call in ("a.0", "a.1", "b.0")]
        self.assertEqual(list(review_summary.lines([], reports))[-1], "  the task on h: create a.0, create a.1")
