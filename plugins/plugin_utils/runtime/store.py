"""What a run's processes leave for each other: a file of JSON lines for each topic.

The files lie in the run's private folder, which Ansible removes at exit. No record holds a Secret's values.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ansible import constants

from . import locks

# Each task's report for the plan. Tasks report only once the callback has created this.
CHANGES = "changes"
# The reports that arrive later, by the id of an async task's job.
JOBS = "jobs"
# Each task's writes, for a plan's file. Tasks record them only once the callback has created this.
RECORDING = "recording"
# What each task has done of a reviewed plan, and in a preview the values that it has made up.
REVIEWS = "reviews"
# Exists once a run under a reviewed plan has printed its summary.
SUMMARISED = "summarised"


def exists(topic: str) -> bool:
    return _path(topic).exists()


def append(topic: str, *records: Any) -> None:
    """Add records to a topic, which exists from then on."""
    path = _path(topic)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with locks.held(path), path.open("a") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def read(topic: str) -> list[Any]:
    """Return a topic's records, oldest first."""
    if not exists(topic):
        return []
    with locks.held(_path(topic)):
        lines = _path(topic).read_bytes().splitlines()
    return list(json.loads(b"[%s]" % b",".join(lines)))


def _path(topic: str) -> Path:
    return Path(constants.DEFAULT_LOCAL_TMP, "kubego-store", topic)
