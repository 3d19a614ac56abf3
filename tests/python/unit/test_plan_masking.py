from __future__ import annotations

import json
import sys
import unittest
from types import SimpleNamespace
from unittest import mock

from ansible_collections.kubego.core.plugins.plugin_utils.plan import json_file, markdown, masking
from ansible_collections.kubego.core.plugins.plugin_utils.plan.merge import Plan, Task
from ansible_collections.kubego.core.plugins.plugin_utils.runtime import ansible_private

SECRET = 'marker "one"\n' + "marker" * 50


def mask_secrets(value: str, *, mask_placeholder: str = "$REDACTED$") -> str:
    """Stands in for the function of ansible-core 2.22."""
    return value.replace(SECRET, mask_placeholder).replace("123456", mask_placeholder)


def rendered(module: object) -> tuple[str, str]:
    plan, task = Plan(check_mode=True, finished=True), Task(SECRET, SECRET)
    fields = [{"path": SECRET, "before": SECRET}, {"path": "p", "after": [{SECRET: SECRET}, 123456, 7, True]}]
    for cluster in (SECRET, "other"):
        subject = {"cluster": cluster, "context": SECRET, "name": SECRET}
        change = {"title": SECRET, "subject": subject, "part_of": SECRET, "notes": [SECRET], "fields": fields}
        change["contents"] = {"objects": 1, "claims": [SECRET], "releases": [SECRET], "unlisted": [SECRET]}
        plan.add(task, True, {"changes": [{"action": 1, **change}], "failed": True})
    plan.not_previewed["id", "host"], plan.pending_playbooks = task, [SECRET]
    with mock.patch.dict(sys.modules, {"ansible.module_utils.secrets": module}):
        masking.apply(plan)
    return json_file.render(plan), markdown.render(plan)


class MaskingTest(unittest.TestCase):
    def test_neither_file_holds_a_part_of_a_secret(self) -> None:
        document, comment = rendered(SimpleNamespace(mask_secrets=mask_secrets))
        self.assertNotRegex(document + comment, "marker|123456")
        after = json.loads(document)["changes"][0]["fields"][1]["after"]
        self.assertEqual(after, [{"$REDACTED$": "$REDACTED$"}, "$REDACTED$", 7, True])

    def test_an_older_ansible_masks_nothing(self) -> None:
        self.assertEqual(json.loads(rendered(None)[0])["changes"][0]["title"], SECRET)

    def test_a_worker_masks_its_progress(self) -> None:
        secrets = {"ansible.module_utils.secrets": SimpleNamespace(mask_secrets=mask_secrets)}
        in_worker = mock.patch("multiprocessing.parent_process")
        with mock.patch.dict(sys.modules, secrets), in_worker, mock.patch.object(ansible_private, "Display") as display:
            ansible_private.print_from_thread("waiting for 123456")
        self.assertEqual(display()._final_q.send_display.call_args.args[1], "waiting for $REDACTED$")
