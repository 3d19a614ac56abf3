"""The openshift inventory. Its logic is in inventory/."""

from __future__ import annotations

DOCUMENTATION = r"""
name: openshift
short_description: Containers, services and routes of OpenShift clusters as hosts
description:
  - The C(kubego.core.k8s) inventory, with each Route as a host in the group C(namespace_<namespace>_routes).
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment: [kubego.core.inventory, constructed, inventory_cache]
options:
  plugin:
    description: The name of this plugin.
    required: true
"""

EXAMPLES = r"""
plugin: kubego.core.openshift
connections:
  - namespaces: [shop]
"""

from ..plugin_utils.inventory.base import ClusterInventory


class InventoryModule(ClusterInventory):
    NAME = "kubego.core.openshift"
    COMMAND = "openshift-inventory"
