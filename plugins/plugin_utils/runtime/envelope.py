"""Arguments in the form that the binaries read: see module_utils/ansible/input.go."""

from __future__ import annotations

import base64
import datetime
import json
from collections.abc import Mapping, Set
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.common.text.converters import to_text

# The argument that carries the envelope where there is no channel, and the result's key for the frames that come back.
KEY = "_kubego"
# What a result has in place of `skipped`: see module_utils/ansible/output.go.
SKIPPED = "_kubego_skipped"

Attachments = Mapping[str, list[tuple[str, bytes]]]


def pack(module: str, args: Mapping[str, Any], attachments: Attachments, **settings: Any) -> bytes:
    """Return one line of JSON with the options, the files that the controller decrypted or rendered, and settings."""
    files = {key: [{"path": path, "data": _base64(data)} for path, data in items] for key, items in attachments.items()}
    content = {"module": module, "args": args, "attachments": files, **settings}
    try:
        return to_raw_bytes(json.dumps(content, default=_plain, allow_nan=False, ensure_ascii=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise AnsibleError(f"the options of {module} cannot be written as JSON: {error}") from None


def as_argument(envelope: bytes) -> dict[str, str]:
    return {KEY: _base64(envelope)}


def to_raw_bytes(text: str) -> bytes:
    """Encode as UTF-8, and restore the other bytes, which filters such as b64decode hold as lone surrogates."""
    return text.encode(errors="surrogateescape")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _plain(value: object) -> object:
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (Set, range)):
        return list(value)
    # Bytes, and inline !vault values, which this decrypts.
    return to_text(value)
