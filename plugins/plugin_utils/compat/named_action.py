"""The action plugin that bears each module's name, for other collections that route their own modules to it.

community.okd sends its k8s module to the action kubernetes.core.k8s_info. The redirects cannot answer with the real
one: since ansible-core 2.19 a task's module_defaults are looked up by the name of its action, if there is one, so
that name must resolve to the same one as the module's.

Ordinary tasks do not run this, because their routing names run_module.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import normal

from ...action import run_module


class NamedAction(run_module.ActionModule):
    name: str

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        loaders = self.plugin_loaders
        module = loaders.module_loader.find_plugin_with_context(self.task.action, collection_list=self.task.collections)
        if module.plugin_resolved_collection == "kubego.core":
            return super().run(tmp, task_vars)
        # With `collections:`, a short name can find its module in one collection and this action in a later one.
        by_chance = module.resolved and not (
            module.action_plugin or loaders.action_loader.has_plugin(module.resolved_fqcn)
        )
        plugin = normal if by_chance else self._real_plugin()
        action = plugin.ActionModule(self.task, self.connection, self.play_context, self.loader, self.templar, loaders)
        return dict(action.run(tmp, task_vars))

    def _real_plugin(self) -> Any:
        try:
            return import_module(f"ansible_collections.kubernetes.core.plugins.real_action.{self.name}")
        except ModuleNotFoundError as error:
            raise AnsibleActionFail(
                f"{self.task.action} needs an action plugin of the real kubernetes.core, which the redirects of "
                "kubego.core hide. Run `ansible localhost -m kubernetes.core.link_real` on the controller, "
                "with `--playbook-dir DIR` if the redirects are in DIR/collections."
            ) from error
