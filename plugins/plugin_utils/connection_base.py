"""The Python side of the kubectl connection, which runs the binary once for each command or file.

Ansible compiles whatever this imports anew for every task, so a part that few hosts need is imported where it is used.
"""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import subprocess
import tempfile
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleFileNotFound
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.connection import ConnectionBase
from ansible.utils.display import Display

from . import binaries, envelope, reuse

display = Display()

# Each option that describes the cluster, and its name in the modules.
SETTINGS = {
    "kubectl_kubeconfig": "kubeconfig",
    "kubectl_context": "context",
    "kubectl_host": "host",
    "kubectl_token": "api_key",
    "kubectl_username": "username",
    "kubectl_password": "password",
    "client_cert": "client_cert",
    "client_key": "client_key",
    "ca_cert": "ca_cert",
    "validate_certs": "validate_certs",
}


class PodConnection(ConnectionBase):  # type: ignore[misc]
    has_pipelining = True
    _variables: dict[str, Any] | None = None

    def set_options(self, task_keys: Any = None, var_options: Any = None, direct: Any = None) -> None:
        super().set_options(task_keys=task_keys, var_options=var_options, direct=direct)
        self._variables = var_options

    def _connect(self) -> PodConnection:
        self._connected = True
        return self

    def close(self) -> None:
        self._connected = False

    def reset(self) -> None:
        """End the shells that wait in the container. A pod that cannot be reached has none."""
        if self._reuse() != reuse.OFF:
            with contextlib.suppress(AnsibleError):
                self._ask({"action": "reset"})

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        super().exec_command(cmd, in_data=in_data, sudoable=sudoable)
        display.vvv(f"EXEC {cmd}", host=self._pod())
        return self._ask({"action": "exec", "argv": [self._play_context.executable or "/bin/sh", "-c", cmd]}, in_data)

    def put_file(self, in_path: str, out_path: str) -> None:
        super().put_file(in_path, out_path)
        display.vvv(f"PUT {in_path} TO {out_path}", host=self._pod())
        if not os.path.exists(in_path):
            raise AnsibleFileNotFound(f"cannot copy {in_path} to the pod: there is no such file")
        self._ask({"action": "put", "local": in_path, "remote": out_path})

    def fetch_file(self, in_path: str, out_path: str) -> None:
        super().fetch_file(in_path, out_path)
        display.vvv(f"FETCH {in_path} TO {out_path}", host=self._pod())
        self._ask({"action": "fetch", "remote": in_path, "local": out_path})

    def _pod(self) -> str:
        return str(self.get_option("kubectl_pod") or self.get_option("remote_addr") or self._play_context.remote_addr)

    def _reuse(self) -> dict[str, str]:
        return reuse.environment(self.get_option("reuse_connections"))

    def _ask(self, action: dict[str, Any], stdin: bytes | None = None) -> tuple[int, bytes, bytes]:
        variables = {key: str(value) for key, value in self.get_option("kubectl_local_env_vars").items()}
        # As in the modules' launcher, the collector would slow the start of a process that ends soon.
        variables |= {"GOGC": "400", **self._reuse()}
        request, pipe = self._request(action, stdin), subprocess.PIPE
        with tempfile.TemporaryFile() as report:
            argv = [binaries.locate("kubego"), "connection", str(report.fileno())]
            with subprocess.Popen(
                argv, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=[report.fileno()], env=os.environ | variables
            ) as process:
                try:
                    stdout, stderr = process.communicate(request)
                finally:
                    # A task's timeout arrives as an exception.
                    process.terminate()
            if process.returncode:
                raise AnsibleError(f"{argv[0]} ended with status {process.returncode}: {stderr[-2000:]!r}")
            report.seek(0)
            outcome = json.load(report)
        for warning in outcome.get("warnings", []):
            display.warning(warning)
        if outcome.get("failed"):
            raise (AnsibleConnectionFailure if outcome["unreachable"] else AnsibleError)(outcome["msg"])
        return outcome["rc"], stdout, stderr

    def _request(self, action: dict[str, Any], stdin: bytes | None) -> bytes:
        # Ansible gives a connection no loader, and only the worker's own has the vault secrets.
        loader = getattr(multiprocessing.current_process(), "_loader", None) or DataLoader()
        entry = self._inventory_entry(loader)
        settings = {
            name: self.get_option(option)
            for option, name in SETTINGS.items()
            if self.get_option(option) not in (None, "") and (entry is None or self._from_variable(option))
        }
        args = {
            **action,
            "pod": self._pod(),
            "namespace": self.get_option("kubectl_namespace"),
            "container": self.get_option("kubectl_container"),
            "extra_args": self.get_option("kubectl_extra_args"),
            "settings": settings,
            "inventory": entry,
        }
        attachments = {"stdin": [("", stdin)] if stdin else []}
        kubeconfig = settings.get("kubeconfig") or (entry or {}).get("kubeconfig")
        if kubeconfig:
            from . import files

            attachments["vault"] = files.decrypt(loader, files.resolve(kubeconfig, several=True)[1])
        return envelope.request(self.transport, args, attachments, bool(self._play_context.check_mode))

    def _from_variable(self, option: str) -> bool:
        return str(self.get_option_and_origin(option, hostvars=self._variables)[1]).startswith("var:")

    def _inventory_entry(self, loader: DataLoader) -> dict[str, Any] | None:
        source, index = self.get_option("kubectl_inventory_source"), self.get_option("kubectl_inventory_index")
        if not source:
            return None
        from . import inventory_source

        entries = inventory_source.connections(loader, source)
        if index not in range(len(entries)):
            raise AnsibleError(f"{source} has no connection number {index}; if the inventory is cached, refresh it")
        return entries[int(index)]
