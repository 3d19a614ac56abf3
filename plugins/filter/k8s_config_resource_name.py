"""The k8s_config_resource_name filter. Its logic is in lookup/."""

from __future__ import annotations

DOCUMENTATION = r"""
name: k8s_config_resource_name
short_description: The name that append_hash gives a ConfigMap or Secret
description:
  - Lets a workload refer to an object that the C(kubego.core.k8s) module creates with C(append_hash).
author: The kubego.core maintainers (!UNKNOWN)
version_added: 0.1.0
options:
  _input:
    description: The ConfigMap or Secret, with its C(kind) and C(metadata.name).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Name the settings as append_hash will
  ansible.builtin.set_fact:
    settings_name: "{{ settings | kubego.core.k8s_config_resource_name }}"
  vars:
    settings: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {colour: green}}
"""

RETURN = r"""
_value:
  description: The name, a hyphen and ten characters of hash.
  type: str
"""

import json
from collections.abc import Callable
from typing import Any

from ..plugin_utils import command

NAME = "k8s_config_resource_name"


def k8s_config_resource_name(resource: Any) -> str:
    return str(json.loads(command.run("kubego", "config-resource-name", NAME, {"resource": resource})))


class FilterModule:
    def filters(self) -> dict[str, Callable[[Any], str]]:
        return {NAME: k8s_config_resource_name}
