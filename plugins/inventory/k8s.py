"""The k8s inventory. Its logic is in inventory/."""

from __future__ import annotations

DOCUMENTATION = r"""
name: k8s
short_description: Containers, services and nodes of Kubernetes clusters as hosts
description:
  - Each container becomes the host C(<pod>_<container>), reached through the C(kubego.core.kubectl) connection.
  - Hosts are grouped by cluster, namespace, label, node and workload. C(docs/inventory.md) lists groups and variables.
  - The file's name must end in C(.yml) or C(.yaml).
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment: [kubego.core.inventory, constructed, inventory_cache]
options:
  plugin:
    description: The name of this plugin.
    required: true
"""

EXAMPLES = r"""
plugin: kubego.core.k8s
connections:
  - name: staging
    context: staging
    namespaces: [shop]
field_selectors: [status.phase=Running]
keyed_groups:
  - {key: container_name, prefix: container}
"""

from ..plugin_utils.inventory.base import ClusterInventory


class InventoryModule(ClusterInventory):
    NAME = "kubego.core.k8s"
    COMMAND = "k8s-inventory"
