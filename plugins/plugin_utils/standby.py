"""Hands a task to the process that an earlier task started ahead for it: see internal/helper/standby.go."""

from __future__ import annotations

import contextlib
import socket
from typing import Any

from ansible.utils.display import Display

from . import reuse

# The only binary that is slow to start.
BINARY = "kubego-helm"


def with_key(key: str, launcher: bytes) -> bytes:
    """Return a launcher whose binary also starts a standby. Other users could read the key on a command line."""
    return f"export KUBEGO_STANDBY={key}\n".encode() + launcher


def execute(key: str, module: str, launcher: bytes) -> dict[str, Any] | None:
    """Return what running the launcher would, or None if nothing has been done."""
    arguments = launcher.partition(b"<<'KUBEGO_ARGUMENTS'\n")[2].partition(b"\n")[0]
    with socket.socket(socket.AF_UNIX) as standby, standby.makefile("rb") as answer:
        try:
            if reuse.greeting("standby", standby, answer) != key:
                return None
            standby.sendall(f"{module}\n".encode() + arguments)
        except OSError:
            return None
        Display().vvv(f"EXEC {module} in the run's standby")
        output = b""
        with contextlib.suppress(OSError):
            standby.shutdown(socket.SHUT_WR)
            # A result is one line. The end of the process would take milliseconds longer.
            output = answer.readline()
            if output.startswith(b"{") and output.endswith(b"}\n"):
                return {"rc": 0, "stdout": output.decode(errors="replace"), "stderr": ""}
            output += answer.read()
    reason = "the module's process ended without a result\n"
    return {"rc": 1, "stdout": "", "stderr": reason + output.decode(errors="replace")}
