"""What the inventory plugins share: asking the binary or the cache, and handing the hosts to Ansible."""

from __future__ import annotations

import hashlib
import json
import os
from typing import Any

from ansible import context
from ansible.inventory.data import InventoryData
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible.plugins.loader import connection_loader
from ansible.utils.unsafe_proxy import wrap_var
from ansible.utils.vars import load_extra_vars

from .. import command
from ..runtime import ansible_private, ansible_versions, files, reuse
from . import merge, source

ANSIBLE_OPTIONS = {"plugin", "strict", "compose", "groups", "keyed_groups", "use_extra_vars", "leading_separator"}
ANSIBLE_OPTIONS |= {"cache", "cache_plugin", "cache_timeout", "cache_connection", "cache_prefix"}
STEERING_VARIABLES = ("KUBECONFIG", "K8S_AUTH_KUBECONFIG", "K8S_AUTH_CONTEXT", "K8S_AUTH_HOST")


class ClusterInventory(ansible_private.Inventory, BaseInventoryPlugin, Constructable, Cacheable):  # type: ignore[misc]
    COMMAND: str

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith((".yml", ".yaml"))

    def parse(self, inventory: InventoryData, loader: DataLoader, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path)
        path = os.path.abspath(path)
        config = self.read_config(path)
        ansible_versions.mask_secrets(self.option_definitions, config)
        key, caching = self.get_cache_key(path), self.get_option("cache")
        entry = self.cache.get(key) if caching and cache else None
        found = _decode(entry["answer"]) if entry else None
        if found is None or entry is None or entry["stamp"] != _stamp([path, *found["kubeconfigs"]]):
            answer = self._ask(path, config)
            found = _decode(answer)
            if caching:
                self.cache[key] = {"answer": answer, "stamp": _stamp([path, *found["kubeconfigs"]])}
        self._construct(merge.merge(inventory, found))
        # Once here, rather than in the worker of every task on a pod.
        connection_loader.get("kubego.core.kubectl", class_only=True)

    def _ask(self, path: str, config: dict[str, Any]) -> str:
        args = {key: value for key, value in config.items() if key not in ANSIBLE_OPTIONS}
        args["connections"] = source.connections(self.loader, path)
        _, kubeconfigs = files.resolve([entry.get("kubeconfig") for entry in args["connections"]], several=True)
        attachments = {"source": [(path, b"")], "vault": files.decrypt(self.loader, kubeconfigs)}
        check_mode = bool(context.CLIARGS.get("check"))
        environment = reuse.from_variables(load_extra_vars(self.loader), self.templar.template)
        return command.run("kubego", self.COMMAND, self.NAME, args, attachments, check_mode, environment)

    def _construct(self, hosts: list[str]) -> None:
        compose, groups, keyed_groups, strict = map(self.get_option, ("compose", "groups", "keyed_groups", "strict"))
        for name in hosts if compose or groups or keyed_groups else []:
            variables = self.inventory.hosts[name].vars
            self.set_composite_vars(compose, variables, name, strict)
            self.add_host_to_composed_groups(groups, variables, name, strict)
            self.add_host_to_keyed_groups(keyed_groups, variables, name, strict)


def _decode(answer: str) -> Any:
    def unmark(item: dict[str, Any]) -> Any:
        return wrap_var(item["__ansible_unsafe"]) if "__ansible_unsafe" in item else item

    return json.loads(answer, object_hook=unmark)


def _stamp(paths: list[str]) -> str:
    """Changes when the cached hosts may belong to another cluster. A hash of the files could give a password away."""
    stats = [(path, os.stat(path).st_mtime_ns, os.stat(path).st_size) for path in paths if os.path.exists(path)]
    return hashlib.sha256(json.dumps([stats, *map(os.getenv, STEERING_VARIABLES)]).encode()).hexdigest()
