"""Sends a request of the kubectl connection to the process that serves them for the run: see connection/server.go."""

from __future__ import annotations

import io
import json
import socket
import struct
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from . import reuse

FRAME_HEADER = struct.Struct(">BI")
STDOUT, STDERR, OUTCOME = range(3)


def ask(key: str, request: bytes) -> tuple[dict[str, Any], bytes, bytes] | None:
    """Return the outcome, the output and the error output, or None if nothing has been done."""
    with socket.socket(socket.AF_UNIX) as server, server.makefile("rb") as answer:
        try:
            if reuse.greeting("commands", server, answer) != key:
                return None
            # The server acts only once it has the whole line.
            server.sendall(request + b"\n")
        except OSError:
            return None
        try:
            channels = _receive(answer)
        except (EOFError, OSError):
            raise AnsibleConnectionFailure(
                "the run's command server ended; the command may have run, and was not repeated"
            ) from None
    outcome = json.loads(channels[OUTCOME])
    return None if outcome.get("declined") else (outcome, channels[STDOUT], channels[STDERR])


def _receive(answer: io.BufferedReader) -> list[bytes]:
    channels = [io.BytesIO() for _ in (STDOUT, STDERR, OUTCOME)]
    number = None
    while number != OUTCOME:
        number, size = FRAME_HEADER.unpack(_read(answer, FRAME_HEADER.size))
        channels[number].write(_read(answer, size))
    return [channel.getvalue() for channel in channels]


def _read(answer: io.BufferedReader, size: int) -> bytes:
    data = answer.read(size)
    if len(data) < size:
        raise EOFError
    return data
