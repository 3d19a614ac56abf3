"""The k8s lookup. Its logic is in lookup/."""

from __future__ import annotations

DOCUMENTATION = r"""
name: k8s
short_description: Reads objects from a Kubernetes cluster
description:
  - Returns one object by name, or all of a kind that match the selectors.
  - Text in them is never evaluated as a template.
  - Use C(query) to get a list whatever the number of matches.
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment: [kubego.core.k8s_lookup]
"""

EXAMPLES = r"""
- name: Read a Deployment and its pods
  ansible.builtin.set_fact:
    web: "{{ lookup('kubego.core.k8s', kind='Deployment', namespace='shop', resource_name='web') }}"
    pods: "{{ query('kubego.core.k8s', kind='Pod', namespace='shop', label_selector='app=web') }}"
"""

RETURN = r"""
_list:
  description: The objects, each with its C(apiVersion) and C(kind). Empty if nothing matches.
  type: list
  elements: dict
"""

from ..plugin_utils.lookups import CommandLookup


class LookupModule(CommandLookup):
    NAME = "k8s"
    BINARY = "kubego"
    PATHS = (("kubeconfig", True), ("src", False))
    VAULTED = True
