"""What newer versions of ansible-core want done another way than older ones."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from ansible import constants, errors

try:
    from ansible.module_utils.secrets import register_secrets
except ImportError:  # before ansible-core 2.22
    register_secrets = None


@contextlib.contextmanager
def pipelining(connection: Any) -> Iterator[None]:
    """Have a connection pipeline a module that is not async, whatever its setting."""

    def is_enabled(wrap_async: bool = False) -> bool:
        return not (wrap_async or constants.DEFAULT_KEEP_REMOTE_FILES)

    has_method = hasattr(connection, "is_pipelining_enabled")  # since ansible-core 2.19
    name, value = ("is_pipelining_enabled", is_enabled) if has_method else ("always_pipeline_modules", True)
    saved = getattr(connection, name)
    setattr(connection, name, value)
    try:
        yield
    finally:
        setattr(connection, name, saved)


def skip(result: dict[str, Any]) -> dict[str, Any]:
    """End a task that check mode cannot run.

    ansible-core 2.22 deprecates `skipped` in a result. It skips such tasks of its own by this exception.
    """
    if not hasattr(errors, "AnsibleActionNoCheckMode"):
        return {**result, "skipped": True}
    fields = {key: value for key, value in result.items() if key not in ("changed", "msg", "warnings")}
    raise errors.AnsibleActionSkip(result.get("msg", "skipped in check mode"), result=fields)


def mask_secrets(definitions: Mapping[str, Any], values: Any) -> None:
    """Have ansible-core 2.22 mask a plugin's `secret` options. It does so itself only for those that it reads."""
    if register_secrets is None:
        return
    for item in values if isinstance(values, list) else [values]:
        for name, definition in definitions.items() if isinstance(item, Mapping) else ():
            for value in filter(None, map(item.get, (name, *definition.get("aliases", ())))):
                if definition.get("secret"):
                    register_secrets([str(value)])
                mask_secrets(definition.get("suboptions", {}), value)
