"""Passes kubego_read_only to a binary, which then sends only reads: see module_utils/ansible/read_only.go."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from . import settings

VARIABLE = "kubego_read_only"


def from_variables(variables: Mapping[str, Any], template: Callable[[Any], Any]) -> dict[str, str]:
    """Return what to add to a binary's environment, given the playbook's variables."""
    return environment(template(variables[VARIABLE]) if VARIABLE in variables else None)


def environment(setting: Any) -> dict[str, str]:
    """Return what to add to a binary's environment, given the variable's value or None."""
    is_set = settings.read(VARIABLE, setting)
    return {} if is_set is None else {VARIABLE.upper(): str(is_set).lower()}
