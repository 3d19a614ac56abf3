"""Adds hosts to an inventory that may hold other clusters' hosts already, from other files."""

from __future__ import annotations

from typing import Any
from weakref import WeakSet

from ansible.inventory.data import InventoryData
from ansible.inventory.group import Group

_cluster_groups: WeakSet[Group] = WeakSet()


def merge(inventory: InventoryData, found: dict[str, Any]) -> list[str]:
    """Add the binary's groups and hosts, and return the names that the hosts got."""
    names = _add_hosts(inventory, found["hostvars"])
    earlier = {group for group in inventory.groups.values() if group in _cluster_groups}
    groups = {name: inventory.groups[inventory.add_group(name)] for name in found["groups"]}
    clusters = {groups[name] for name in found["clusters"]}
    _cluster_groups.update(clusters)
    # A namespace's group is about to span clusters. Left under one, it would bring it the hosts of all.
    apart = earlier | clusters if earlier and len(earlier | clusters) > 1 else set()
    for cluster in apart:
        _hold_hosts_directly(cluster)

    for name, content in found["groups"].items():
        group = groups[name]
        for child in [] if group in apart else content.get("children", []):
            inventory.add_child(group.name, groups[child].name)
        for key, value in content.get("vars", {}).items():
            group.set_variable(key, value)
    for name, content in found["groups"].items():
        for host in content["hosts"]:
            inventory.add_host(names[host], groups[name].name)
    for host, variables in found["hostvars"].items() if apart else []:
        inventory.add_host(names[host], groups[variables["cluster_name"]].name)
    return list(names.values())


def _add_hosts(inventory: InventoryData, hostvars: dict[str, dict[str, Any]]) -> dict[str, str]:
    names = {}
    for wanted, variables in hostvars.items():
        name = wanted
        while _is_other_object(inventory, name, variables) or (name != wanted and name in hostvars):
            name += "." + variables["cluster_name"]
        inventory.add_host(name)
        # set_variable logs and copies each value, which would take longer than all the rest.
        inventory.hosts[name].vars.update(variables)
        names[wanted] = name
    return names


def _is_other_object(inventory: InventoryData, name: str, variables: dict[str, Any]) -> bool:
    """A host of the same name from a static file is not: that is how users add to it."""
    known = inventory.hosts[name].vars if name in inventory.hosts else {}
    identity = ("cluster_name", "pod_uid", "uid")
    return "object_name" in known and any(known.get(key) != variables.get(key) for key in identity)


def _hold_hosts_directly(cluster: Group) -> None:
    cluster.set_priority(0)
    for child in [child for child in cluster.child_groups if child.name.startswith("namespace_")]:
        for host in child.get_hosts():
            cluster.add_host(host)
        cluster.child_groups.remove(child)
        child.parent_groups.remove(cluster)
    cluster.clear_hosts_cache()
