"""Runs the Go side of a lookup, a filter or an inventory: see module_utils/ansible/plugin.go."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from .runtime import binaries, envelope, reuse
from .runtime.channel import Channel


def run(
    binary: str,
    command: str,
    plugin: str,
    args: Mapping[str, Any],
    attachments: envelope.Attachments | None = None,
    check_mode: bool = False,
    environment: Mapping[str, str] = reuse.OFF,
    preview: bool = False,
) -> str:
    """Show the command's warnings, and return its result as JSON text. With preview it gets the run's notes."""
    argv = [binaries.locate(binary), command, "-"]
    with Channel(envelope.pack(plugin, args, attachments or {}, preview=preview)) as channel:
        question = channel.request(check_mode)
        done = subprocess.run(argv, input=question, capture_output=True, check=False, env={**os.environ, **environment})
    first, _, result = done.stdout.partition(b"\n")
    if not first:
        raise AnsibleError(f"{binary} {command} ended with status {done.returncode}: {done.stderr[:2000]!r}")
    outcome = json.loads(first)
    for warning in outcome.get("warnings", []):
        Display().warning(warning)
    if outcome.get("failed"):
        raise AnsibleError(outcome["msg"])
    return result.decode()
