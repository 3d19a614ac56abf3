"""Loads, once, what every task needs.

Ansible imports this package while it reads the playbook, and then forks a worker for each task. What is not loaded by
then, each worker compiles anew.
"""

from ansible.module_utils.common import json
from ansible.plugins.loader import action_loader

from . import run_module  # noqa: F401

if hasattr(json, "get_module_decoder"):  # ansible-core 2.19 and later
    json.get_module_encoder("legacy", json.Direction.CONTROLLER_TO_MODULE)
    json.get_module_decoder("legacy", json.Direction.MODULE_TO_CONTROLLER)
    # These versions check a task's arguments against this plugin, whichever one then runs it.
    action_loader.get("ansible.legacy.normal", class_only=True)
