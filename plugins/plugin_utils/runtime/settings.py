"""The switches that a playbook's variable or the controller's environment sets."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean


def is_on(variable: str, setting: Any) -> bool:
    """Read a variable that is true by default."""
    return read(variable, setting) is not False


def read(variable: str, setting: Any) -> bool | None:
    """If the setting is None, the environment may have the variable in upper case."""
    if setting is None:
        setting = os.environ.get(variable.upper()) or None
    try:
        return None if setting is None else bool(boolean(setting))
    except TypeError:
        raise AnsibleError(f"{variable} must be true or false, and is {setting!r}") from None
