"""The kustomize lookup. Its logic is in lookup/kustomize/."""

from __future__ import annotations

DOCUMENTATION = r"""
name: kustomize
short_description: Builds a kustomization
description:
  - Returns what C(kustomize build) prints. Kustomize and Helm are built in, and no cluster is needed.
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.1.0
extends_documentation_fragment: [kubego.core.kustomize_lookup]
"""

EXAMPLES = r"""
- name: Apply the production overlay
  kubego.core.k8s:
    definition: "{{ lookup('kubego.core.kustomize', dir='overlays/production') }}"
"""

RETURN = r"""
_list:
  description: One string, with the objects as YAML documents.
  type: list
  elements: str
"""

from ..plugin_utils.lookups import CommandLookup


class LookupModule(CommandLookup):
    NAME = "kustomize"
    BINARY = "kubego-helm"
    PATHS = (("dir", False),)
