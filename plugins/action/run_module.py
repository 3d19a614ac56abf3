"""The action plugin of every module: the runtime's, behind a check of module_defaults."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.compat import old_defaults
from ..plugin_utils.runtime.action import ModuleAction


class ActionModule(ModuleAction):
    collections = ("kubego.core", "kubernetes.core")

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        def template(options: Any) -> dict[str, Any]:
            # Before ansible-core 2.19, `omit` is a value.
            omit = (task_vars or {}).get("omit", self)
            return {key: value for key, value in self.templar.template(options).items() if value != omit}

        old_defaults.check(self.module_name(), self.task.module_defaults or [], self.task.args, template)
        return super().run(tmp, task_vars)
