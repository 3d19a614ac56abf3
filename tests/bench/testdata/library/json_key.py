#!/usr/bin/python
"""The work of example.settings.json_key, as a module in Python usually does it: load, set and dump."""

from __future__ import annotations

import json
import os
import tempfile
from typing import Any

from ansible.module_utils.basic import AnsibleModule


def read(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def replace(module: AnsibleModule, path: str, text: str) -> None:
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path))
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    module.atomic_move(temporary, path)


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "path": {"type": "path", "required": True},
            "key": {"type": "str", "required": True, "no_log": False},
            "value": {"type": "raw", "required": True},
        },
        add_file_common_args=True,
        supports_check_mode=True,
    )
    path, value = module.params["path"], module.params["value"]
    *parents, name = module.params["key"].split(".")
    before = after = read(path)
    settings: dict[str, Any] = json.loads(before or "{}")
    holder = settings
    for parent in parents:
        holder = holder.setdefault(parent, {})
    changed = name not in holder or holder[name] != value
    if changed:
        holder[name] = value
        after = json.dumps(settings, indent=2) + "\n"
        if not module.check_mode:
            replace(module, path, after)
    changed = module.set_fs_attributes_if_different(module.load_file_common_arguments(module.params), changed)
    module.exit_json(changed=changed, **({"diff": {"before": before, "after": after}} if module._diff else {}))


if __name__ == "__main__":
    main()
