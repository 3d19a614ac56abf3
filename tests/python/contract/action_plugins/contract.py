"""Tries each part of ansible_private in a real worker."""

from __future__ import annotations

import sys
import threading
from typing import Any

from ansible.plugins.loader import connection_loader, inventory_loader, lookup_loader
from ansible_collections.kubego.core.plugins.plugin_utils.runtime import ansible_private


def unresolved(plugin: object, aliases: type) -> list[str]:
    return [name for name, value in vars(aliases).items() if isinstance(value, property) and not hasattr(plugin, name)]


class ActionModule(ansible_private.Action):  # type: ignore[misc]
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = {"may_set_diff": ansible_private.may_set_diff(self.task)}
        if "vaulted" in self.task.args:
            result |= self._try_all(self.task.args["vaulted"], task_vars)
            ansible_private.hide_when_verbose(result)
        return result

    def _try_all(self, vaulted: str, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        thread = threading.Thread(target=ansible_private.print_from_thread, args=["printed from a thread"])
        thread.start()
        thread.join()
        transfers = []

        def transfer(path: str, data: str | bytes) -> str:
            transfers.append(path)
            with open(path, "wb") as file:
                file.write(data if isinstance(data, bytes) else data.encode())
            return path

        self.transfer_data_with(transfer)
        self.connection.has_pipelining = False
        with self.output_hidden():
            pong = self.execute_module("ansible.builtin.ping", {}, task_vars=task_vars)["ping"]
        self.remove_tmp_path(self.shell.tmpdir)
        lookup = lookup_loader.get("kubego.core.k8s", loader=self.loader, templar=self.templar)
        connection = connection_loader.get("kubego.core.kubectl", self.play_context, None)
        return {
            "unresolved": [
                *unresolved(self, ansible_private.Action),
                *unresolved(lookup, ansible_private.Lookup),
                *unresolved(inventory_loader.get("kubego.core.k8s"), ansible_private.Inventory),
                *unresolved(connection, ansible_private.StatelessConnection),
            ],
            "transferred": pong == "pong" and len(transfers) == 1,
            "check_mode": ansible_private.running_task_check_mode(),
            "decrypted": ansible_private.read_file(ansible_private.worker_loader(), vaulted).decode(),
            "routed": list(ansible_private.plugin_routing(sys.modules["ansible_collections.kubego.core"])["modules"]),
            "marker": "hidden at -v",
        }
