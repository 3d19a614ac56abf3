"""The plan callback. The modules decide what it lists, and mask it: see module_utils/diff."""

from __future__ import annotations

DOCUMENTATION = """
name: plan
type: aggregate
short_description: List the Kubernetes objects and Helm releases that a run changed, or would
description:
  - After the recap, prints a line for each object and release that was created, changed, replaced or deleted,
    with the fields that change, and the totals. With C(--check) it lists what would be. It needs no C(--diff).
  - The values of Secrets are masked. Of a task with C(no_log) only the actions are shown,
    and of one that sets C(diff) to false no fields.
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.4.0
requirements:
  - C(kubego.core.plan) in C(callbacks_enabled)
options:
  file:
    description:
      - A file to write the plan to as JSON, in the format that the collection's C(docs/plan.md) describes.
        Its folder must exist.
      - It is replaced when the playbook starts, by an empty plan that is marked incomplete, and again at the end.
    type: path
    env: [{name: KUBEGO_PLAN_FILE}]
    ini: [{section: callback_kubego_plan, key: file}]
  markdown:
    description:
      - A file to write the plan to as Markdown, for a pull request's comment. It is replaced when O(file) would be.
    type: path
    env: [{name: KUBEGO_PLAN_MARKDOWN}]
    ini: [{section: callback_kubego_plan, key: markdown}]
  print:
    description: Whether to print the plan. Beside a JSON stdout callback it goes to standard error.
    type: bool
    default: true
    env: [{name: KUBEGO_PLAN_PRINT}]
    ini: [{section: callback_kubego_plan, key: print}]
"""

EXAMPLES = """
# Preview a playbook:
#   ANSIBLE_CALLBACKS_ENABLED=kubego.core.plan ansible-playbook site.yml --check
#
# Or in ansible.cfg, with a file for a CI job to read:
#   [defaults]
#   callbacks_enabled = kubego.core.plan
#
#   [callback_kubego_plan]
#   file = plan.json
"""

import contextlib
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase
from ansible.utils.display import Display

from ..plugin_utils.plan import files, json_file, markdown, masking, outcomes, text
from ..plugin_utils.plan.merge import Plan, Task
from ..plugin_utils.plan.review import Review
from ..plugin_utils.runtime import envelope, reports, reviewed_plan, store
from ..plugin_utils.runtime.ansible_private import result_data, result_origin, task_id


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "kubego.core.plan"
    CALLBACK_NEEDS_ENABLED = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # As in the task's banner. A worker's name for it may hold a loop's item, which no_log hides.
        self._task_names: dict[str, str] = {}
        self._outcomes: set[tuple[str, str, outcomes.Outcome]] = set()
        self._hosts: set[str] = set()
        # An ad hoc command has a host pattern here.
        arguments = context.CLIARGS.get("args")
        self._pending_playbooks = list(map(str, arguments)) if isinstance(arguments, (list, tuple)) else []
        store.append(store.CHANGES)

    def v2_playbook_on_start(self, playbook: Any) -> None:
        if self.get_option("file") and context.CLIARGS.get("check"):
            store.append(store.RECORDING)
        # A run that is cut short must not leave an earlier run's plan to be taken for its own.
        self._pending_playbooks = self._pending_playbooks or ["of this command"]
        self._write(self._plan(finished=True))

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self._task_names[task_id(task)] = str(task.get_name())

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        self._task_names[task_id(task)] = str(task.get_name())

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._hosts.add(str(host.name))
        # An ad hoc command, and some strategies, announce a task only here.
        self._task_names.setdefault(task_id(task), str(task.get_name()))

    def v2_runner_on_ok(self, result: Any) -> None:
        self._note(result, "ok")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._note(result, "failed")

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._note(result, "failed")

    def v2_runner_on_skipped(self, result: Any) -> None:
        task, _ = result_origin(result)
        # Only a loop's items say why they were skipped.
        if task.loop is None and not task.loop_with:
            self._note(result, "skipped")

    def v2_runner_item_on_ok(self, result: Any) -> None:
        self._note(result, "ok")

    def v2_runner_item_on_failed(self, result: Any) -> None:
        self._note(result, "failed")

    def v2_runner_item_on_skipped(self, result: Any) -> None:
        self._note(result, "skipped")

    def v2_playbook_on_stats(self, stats: Any) -> None:
        del self._pending_playbooks[:1]
        plan = self._plan(finished=not any([*stats.failures.values(), *stats.dark.values()]))
        self._write(plan)
        if self.get_option("print"):
            self._print(plan)

    def _note(self, result: Any, status: str) -> None:
        data = result_data(result)
        task, host = result_origin(result)
        if outcome := outcomes.of(task, data, status):
            self._outcomes.add((task_id(task), host, outcome))
        # With `poll: 0` a module's result comes by way of async_status, and so passes by our action plugin.
        if envelope.KEY in data and "ansible_job_id" in data:
            reports.keep_from_job(dict(data))

    def _plan(self, finished: bool) -> Plan:
        plan = Plan(bool(context.CLIARGS.get("check")), finished)
        by_job = {record["job"]: record["report"] for record in store.read(store.JOBS)}
        for record in store.read(store.CHANGES):
            task = Task(self._task_names.get(record["task"], ""), record["host"])
            plan.add(task, record["check_mode"], record["report"] or by_job.get(record["job"]))
        for identifier, host, outcome in list(self._outcomes):
            outcomes.add(plan, Task(self._task_names.get(identifier, ""), host, identifier), outcome)
        plan.pending_playbooks = list(self._pending_playbooks)
        plan.sort(several_hosts=len(self._hosts) > 1)
        if store.exists(store.RECORDING):
            # A key that is too short has failed the tasks.
            with contextlib.suppress(AnsibleError):
                plan.review = Review.gather(store.read(store.RECORDING), self._task_names, reviewed_plan.key())
        masking.apply(plan)
        return plan

    def _write(self, plan: Plan) -> None:
        for option, render in (("file", json_file.render), ("markdown", markdown.render)):
            # ansible.cfg may name one file for every run.
            if (path := self.get_option(option)) and not reviewed_plan.is_at(path):
                try:
                    files.write(render(plan), path)
                except OSError as error:
                    Display().warning(f"kubego.core.plan cannot write {path}: {error.strerror or error}")

    def _print(self, plan: Plan) -> None:
        colors = {
            "create": constants.COLOR_DIFF_ADD,
            "change": constants.COLOR_CHANGED,
            "replace": constants.COLOR_DIFF_REMOVE,
            "delete": constants.COLOR_DIFF_REMOVE,
        }
        # A program reads what such a callback prints.
        aside = "json" in constants.DEFAULT_STDOUT_CALLBACK
        if not aside:
            Display().banner("PLAN" if plan.check_mode else "CHANGES")
        for line in [*text.render(plan), text.Line("")]:
            Display().display(line.text, color=colors[line.action] if line.action else None, stderr=aside)
