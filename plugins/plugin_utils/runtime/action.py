"""The action plugin of every module: it finds files, renders templates and starts the binary."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..module_table import MODULES
from . import (
    NAME,
    ansible_private,
    ansible_versions,
    binaries,
    envelope,
    fallback,
    files,
    read_only,
    reports,
    reuse,
    review,
)
from .ansible_private import Result
from .channel import Channel
from .settings import is_on

PROGRESS_VARIABLE = "kubego_progress"
# Under its own name Ansible would find a module's documentation.
LAUNCHER = f"{NAME}.__launcher"


class ModuleAction(ansible_private.Action):
    # Those in which a name is known to mean our module of that name.
    collections: tuple[str, ...] = (NAME,)

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        task_vars = task_vars or {}
        result: Result = super().run(tmp, task_vars)
        try:
            result.update(self._run_module(self.module_name(), task_vars))
        finally:
            self.remove_tmp_path(self.shell.tmpdir)
        if self.task.async_val and self.task.poll > 0 and result.get("started") and not result.get("failed"):
            self.after_polling(reports.keep_from_job)
        return ansible_versions.skip(result) if result.pop(envelope.SKIPPED, False) else result

    def module_name(self) -> str:
        """The task may spell it short, or as a name in a redirect collection."""
        collection, _, name = str(self.task.action).rpartition(".")
        if collection in self.collections and name in MODULES:
            return name
        loader = self.plugin_loaders.module_loader
        found = loader.find_plugin_with_context(self.task.action, collection_list=self.task.collections)
        return str(found.resolved_fqcn).rpartition(".")[2]

    def _run_module(self, name: str, task_vars: dict[str, Any]) -> Result:
        local = self.connection.transport == "local"
        wrap_async = bool(self.task.async_val)
        # An async task may outlast the run, and so its helper and its channel.
        attached = local and not wrap_async
        host = task_vars.get("inventory_hostname", "")
        settings = reports.requests(self, host) | review.request(self, task_vars, reports.detail(self))
        settings |= {"async": wrap_async, "progress": attached and self._progress(task_vars)}
        args, attachments = self._arguments(name, local, task_vars)
        variables = {"KUBEGO_BINARY": self._binary(MODULES[name].binary, local, task_vars), "KUBEGO_MODULE": name}
        variables |= reuse.from_variables(task_vars, self.templar.template) if attached else {}
        variables |= read_only.from_variables(task_vars, self.templar.template)
        if not local and not self.task.async_val:
            # No channel can stop this module. Ansible times a task by an alarm, and this is what is left of it.
            settings["stop_after"] = signal.getitimer(signal.ITIMER_REAL)[0]
        packed = envelope.pack(self.task.action, args, attachments, **settings)
        execute = partial(self.execute_module, LAUNCHER, task_vars=task_vars, wrap_async=wrap_async)
        result: Result = {}
        frames: reports.Frames = ()
        try:
            with self._launching(variables, pipelined=attached and not self.connection.become):
                if local:
                    prefix = f"[{host}] " if len(task_vars.get("ansible_play_batch", ())) > 1 else ""
                    with Channel(packed, prefix, self._shared_folders()) as channel:
                        frames = channel.frames
                        result = execute(channel.argument)
                        if wrap_async and result.get("started"):
                            channel.await_module()
                else:
                    with self.output_hidden():
                        result = execute(envelope.as_argument(packed))
        finally:
            reports.keep(self, host, result, frames)
        return result

    @contextlib.contextmanager
    def _launching(self, variables: dict[str, str], pipelined: bool) -> Iterator[None]:
        task, connection = self.task, self.connection
        saved = task.environment, connection.allow_executable
        task.environment = [*(task.environment or []), variables]
        # Pipelining spares a temporary folder and three processes, but sudo may insist on a terminal.
        # The local connection starts a shell of its own, so a second one and its `sleep 0` can go too.
        if pipelined:
            connection.allow_executable = self.shell.SHELL_FAMILY != "sh"
        try:
            with ansible_versions.pipelining(connection) if pipelined else contextlib.nullcontext():
                yield
        finally:
            task.environment, connection.allow_executable = saved

    def _progress(self, task_vars: dict[str, Any]) -> bool:
        """The module sees to no_log."""
        setting = self.templar.template(task_vars[PROGRESS_VARIABLE]) if PROGRESS_VARIABLE in task_vars else None
        return is_on(PROGRESS_VARIABLE, setting)

    def _shared_folders(self) -> list[str]:
        return list(self.get_shell_option("system_tmpdirs", ["/tmp"])) if self.is_become_unprivileged() else []

    def _binary(self, name: str, local: bool, task_vars: dict[str, Any]) -> str:
        if local and not self.is_become_unprivileged():
            return binaries.locate(name)
        from .binaries import remote

        return remote.place(self, name, task_vars)

    def _arguments(
        self, name: str, local: bool, task_vars: dict[str, Any]
    ) -> tuple[dict[str, Any], envelope.Attachments]:
        args = dict(self.task.args)
        module = MODULES[name]
        attachments = fallback.attachments(self, module.files, args, local)
        if attachments["vault"] and not local:
            self.transfer_data_with(partial(fallback.stream, self))
        destinations = {option for option, (other, value) in module.destination_if.items() if args.get(other) == value}
        for option, treatment in module.files.items():
            if not args.get(option) or option in destinations or treatment.endswith("-fallback"):
                continue
            if treatment == "template":
                from . import templates

                attachments[option] = templates.render(self, args[option], task_vars)
                vaulted = [(path, b"") for path, _ in attachments[option] if files.is_vaulted(path)]
                attachments.setdefault("vaulted_templates", []).extend(vaulted)
            elif local and treatment == "vault-keyed":
                from . import keyed_files

                args[option], paths = keyed_files.search(self, args[option])
                attachments["vault"] += files.decrypt(self.loader, paths)
            elif local:
                args[option], paths = files.search(self, args[option], several=treatment == "vault-list")
                if treatment != "file":
                    attachments["vault"] += files.decrypt(self.loader, paths)
        return args, attachments
