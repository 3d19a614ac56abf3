"""Lets ansible-lint check a task's options. It runs the main() of the action plugin, and watches AnsibleModule."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any

from ansible.module_utils import basic
from ansible.module_utils.common.yaml import yaml_load


def check_options(module: str) -> None:
    basic.AnsibleModule(argument_spec=_argument_spec(module))


@cache
def _argument_spec(module: str) -> dict[str, dict[str, Any]]:
    """Leaves out what would fault a sound task.

    module_defaults may supply a required option. And ansible-lint excuses a template only when the error names the
    key that the task wrote, so each alias is an option of its own, and lists and dictionaries are not looked into.
    """
    page = import_module(f"....modules.{module}", __name__)
    spec = {}
    for name, option in yaml_load(page.DOCUMENTATION)["options"].items():
        scalar = option["type"] in ("bool", "int", "float", "str")
        entry = {"type": option["type"], "choices": option.get("choices")} if scalar else {"type": "raw"}
        for key in (name, *option.get("aliases", ())):
            spec[key] = {**entry, "no_log": False}
    return spec
