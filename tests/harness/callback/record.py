"""Appends each task's result, as a line of JSON, to the file in KUBEGO_TEST_RECORD."""

from __future__ import annotations

import json
import os
from datetime import datetime, timezone
from typing import Any

from ansible.plugins.callback import CallbackBase


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.starts: dict[tuple[str, str], str] = {}

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self.starts[host.get_name(), task._uuid] = now()

    def v2_runner_on_ok(self, result: Any) -> None:
        self.record("ok", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self.record("failed", result)

    def v2_runner_on_skipped(self, result: Any) -> None:
        self.record("skipped", result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.record("unreachable", result)

    def record(self, status: str, result: Any) -> None:
        host, task = result._host.get_name(), result._task
        line = {
            "name": task.name or task.action,
            "host": host,
            "status": status,
            "checkMode": task.check_mode is True,
            "start": self.starts.get((host, task._uuid), now()),
            "end": now(),
            "data": result._result,
        }
        with open(os.environ["KUBEGO_TEST_RECORD"], "a", encoding="ascii") as file:
            file.write(json.dumps(line, default=str) + "\n")
