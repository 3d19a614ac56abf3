from __future__ import annotations

import unittest
from typing import Any

from ansible.inventory.data import InventoryData
from ansible_collections.kubego.core.plugins.plugin_utils.inventory.merge import merge


def found(cluster: str, *hosts: str) -> dict[str, Any]:
    return {
        "clusters": [cluster],
        "hostvars": {host: {"cluster_name": cluster, "object_name": host, "pod_uid": cluster + host} for host in hosts},
        "groups": {
            cluster: {"hosts": [], "children": ["namespace_shop"], "vars": {"source": cluster}},
            "namespace_shop": {"hosts": list(hosts)},
        },
    }


class MergeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.inventory = InventoryData()

    def hosts(self, group: str) -> list[str]:
        return sorted(host.name for host in self.inventory.groups[group].get_hosts())

    def test_one_cluster_holds_its_namespaces(self) -> None:
        self.assertEqual(merge(self.inventory, found("staging", "web")), ["web"])
        cluster = self.inventory.groups["staging"]
        self.assertEqual([child.name for child in cluster.child_groups], ["namespace_shop"])
        self.assertEqual((self.hosts("staging"), cluster.vars), (["web"], {"source": "staging"}))

    def test_a_cluster_never_gets_the_hosts_of_another(self) -> None:
        merge(self.inventory, found("staging", "web"))
        self.assertEqual(merge(self.inventory, found("prod", "web", "db")), ["web.prod", "db"])
        self.assertEqual(self.hosts("staging"), ["web"])
        self.assertEqual(self.hosts("prod"), ["db", "web.prod"])
        self.assertEqual(self.hosts("namespace_shop"), ["db", "web", "web.prod"])
        self.assertEqual(self.inventory.hosts["web"].vars["cluster_name"], "staging")

    def test_a_new_name_does_not_take_that_of_another_host(self) -> None:
        merge(self.inventory, found("staging", "web"))
        self.assertEqual(merge(self.inventory, found("prod", "web", "web.prod")), ["web.prod.prod", "web.prod"])

    def test_an_object_that_two_files_list_is_one_host(self) -> None:
        merge(self.inventory, found("staging", "web"))
        self.assertEqual(merge(self.inventory, found("staging", "web")), ["web"])

    def test_a_static_host_of_the_same_name_keeps_its_variables(self) -> None:
        self.inventory.add_host("web")
        self.inventory.set_variable("web", "colour", "green")
        self.assertEqual(merge(self.inventory, found("staging", "web")), ["web"])
        self.assertLessEqual({"colour", "pod_uid"}, self.inventory.hosts["web"].vars.keys())
