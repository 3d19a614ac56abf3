"""The action plugin of every module: it finds files, renders templates and starts the binary.

Its imports are compiled once for a run. A part that few runs need is imported where it is used, and so in each task.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from ansible import context
from ansible.plugins.action import ActionBase

from ..plugin_utils import binaries, change_journal, envelope, fallback, files, reuse, task_pipe
from ..plugin_utils.module_table import MODULES


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_async = True
    _supports_check_mode = True
    _streams_payload = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars = task_vars or {}
        result: dict[str, Any] = super().run(tmp, task_vars)
        name = self._module_name()
        local = self._connection.transport == "local"
        wrap_async = bool(self._task.async_val) and not self._connection.has_native_async
        connection, environment = self._connection, self._task.environment
        saved = connection.always_pipeline_modules, connection.allow_executable
        try:
            payload = self._payload(name, local, task_vars)
            binary = self._binary(MODULES[name].binary, local, task_vars)
            # An async task may outlast the run, and so its helper.
            run = reuse.from_variables(task_vars, self._templar.template) if local and not wrap_async else {}
            self._task.environment = [*(environment or []), {"KUBEGO_BINARY": binary, **run}]
            # Pipelining spares a temporary folder and three processes, but sudo may insist on a terminal.
            # The local connection starts a shell of its own, so a second one and its `sleep 0` can go too.
            if local and not wrap_async and not connection.become:
                connection.always_pipeline_modules = True
                connection.allow_executable = connection._shell.SHELL_FAMILY != "sh"
            module = f"{binaries.NAME}.{name}"
            execute: change_journal.Execute
            execute = partial(self._execute_module, module, task_vars=task_vars, wrap_async=wrap_async)
            execute = change_journal.recording(self, task_vars, execute)
            result.update(task_pipe.run(self, payload, wrap_async, execute, task_vars) if local else execute(payload))
            if self._keeps_notes():
                from ..plugin_utils import run_notes

                run_notes.keep(result)
        finally:
            self._task.environment = environment
            connection.always_pipeline_modules, connection.allow_executable = saved
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def _transfer_data(self, remote_path: str, data: str | bytes) -> Any:
        """Ansible's own way leads through a file on the controller, which must not hold decrypted text."""
        if not self._streams_payload:
            return super()._transfer_data(remote_path, data)
        return fallback.stream(self, remote_path, data)

    def _keeps_notes(self) -> bool:
        """In a real run, the tasks after one with check_mode: true do not build on what it would have done."""
        return bool(self._task.check_mode and context.CLIARGS.get("check"))

    def _module_name(self) -> str:
        """The task may spell it short, or as a name in a redirect collection."""
        collection, _, name = str(self._task.action).rpartition(".")
        if collection in (binaries.NAME, "kubernetes.core") and name in MODULES:
            return name
        loader = self._shared_loader_obj.module_loader
        found = loader.find_plugin_with_context(self._task.action, collection_list=self._task.collections)
        return str(found.resolved_fqcn).rpartition(".")[2]

    def _binary(self, name: str, local: bool, task_vars: dict[str, Any]) -> str:
        if local and not self._is_become_unprivileged():
            return binaries.locate(name)
        from ..plugin_utils import remote

        return remote.place(self, name, task_vars)

    def _payload(self, name: str, local: bool, task_vars: dict[str, Any]) -> dict[str, str]:
        args = dict(self._task.args)
        attachments: dict[str, list[tuple[str, bytes]]] = {"vault": []}
        module = MODULES[name]
        destinations = {option for option, (other, value) in module.destination_if.items() if args.get(other) == value}
        for option, treatment in module.files.items():
            if not args.get(option) or option in destinations:
                continue
            if treatment == "template":
                from ..plugin_utils import templates

                attachments[option] = templates.render(self, args[option], task_vars)
            elif local and treatment == "vault-keyed":
                from ..plugin_utils import keyed_files

                args[option], paths = keyed_files.search(self, args[option])
                attachments["vault"] += files.decrypt(self._loader, paths)
            elif treatment.endswith("-fallback"):
                if treatment == "vault-fallback":
                    attachments["vault"] += fallback.contents(self, args[option], local)
                    self._streams_payload = not local and bool(attachments["vault"])
                elif local:
                    attachments[option] = fallback.locate(self, args[option])
            elif local:
                args[option], paths = files.search(self, args[option], several=treatment == "vault-list")
                if treatment != "file":
                    attachments["vault"] += files.decrypt(self._loader, paths)
        if self._keeps_notes():
            from ..plugin_utils import run_notes

            attachments["run notes"] = run_notes.attachment()
        return envelope.pack(self._task.action, args, attachments)
