"""Where the Go binaries are."""

from __future__ import annotations

import platform
from pathlib import Path

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

COLLECTION = Path(__file__).parents[2]
GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def locate(name: str) -> str:
    """Return the path of a binary that runs on the controller."""
    target = f"{platform.system().lower()}-{GO_ARCHITECTURES.get(platform.machine(), platform.machine())}"
    path = COLLECTION / "bin" / target / name
    if not path.exists():
        raise AnsibleError(f"kubego.core has no {name} binary for {target} at {path}; run `make install` in its source folder")
    return str(path)


def place(action: ActionBase, name: str) -> str:
    """Return the path of a binary on the task's target."""
    if action._connection.transport != "local":
        raise AnsibleError("kubego.core's modules need a local connection; add `delegate_to: localhost`")
    return locate(name)
