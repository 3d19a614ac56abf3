"""What ansible-core 2.22 and later hide in all that goes through Display, such as vaulted values."""

from __future__ import annotations

import importlib
from collections.abc import Callable


def load() -> Callable[[str], str]:
    """Return the function that hides them in a text. Under an earlier Ansible it changes nothing."""
    try:
        mask: Callable[[str], str] = importlib.import_module("ansible.module_utils.secrets").mask_secrets
    except (ImportError, AttributeError):
        return str
    return mask
