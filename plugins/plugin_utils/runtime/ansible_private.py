"""Every private name of ansible-core that the collection uses. No other file has one.

If a release of Ansible lacks a name, its use raises an error, or else shows less. tests/python/contract tries each.
"""

from __future__ import annotations

import contextlib
import multiprocessing
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from typing import Any

from ansible.executor.task_executor import TaskExecutor
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play import Play
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from . import secret_masker

Result = dict[str, Any]


def _alias(name: str) -> Any:
    return property(attrgetter(name))


class Action(ActionBase):  # type: ignore[misc]
    _supports_async = True
    _supports_check_mode = True
    # Writes the module's arguments on the target, if set. Ansible's own way leads through a file on the controller.
    _transfer: Callable[[str, str | bytes], str] | None = None

    task = _alias("_task")
    connection = _alias("_connection")
    shell = _alias("_connection._shell")
    play_context = _alias("_play_context")
    loader = _alias("_loader")
    templar = _alias("_templar")
    plugin_loaders = _alias("_shared_loader_obj")

    execute_module = _alias("_execute_module")
    execute_command = _alias("_low_level_execute_command")
    find_file = _alias("_find_needle")
    fix_permissions = _alias("_fixup_perms2")
    is_become_unprivileged = _alias("_is_become_unprivileged")
    make_tmp_path = _alias("_make_tmp_path")
    remove_tmp_path = _alias("_remove_tmp_path")
    transfer_file = _alias("_transfer_file")

    def targets_windows(self) -> bool:
        return bool(getattr(self.shell, "_IS_WINDOWS", False))

    def transfer_data_with(self, transfer: Callable[[str, str | bytes], str]) -> None:
        _ = ActionBase._transfer_data  # or else the override would never be called
        self._transfer = transfer

    def _transfer_data(self, remote_path: str, data: str | bytes) -> Any:
        return (self._transfer or super()._transfer_data)(remote_path, data)

    @contextlib.contextmanager
    def output_hidden(self) -> Iterator[None]:
        """At -vvv the ssh connection prints all that a command does, which for a module is its result."""
        settings = self.connection._play_context
        before = settings.no_log
        settings.no_log = before or Display().verbosity >= 3
        try:
            yield
        finally:
            settings.no_log = before

    def after_polling(self, finish: Callable[[Result], None]) -> None:
        """Let finish amend an async task's result, which Ansible fetches only after the action plugin has returned."""
        original = TaskExecutor._poll_async_result

        # The process is a worker, which runs this one task.
        def poll(*args: Any, **keywords: Any) -> Any:
            TaskExecutor._poll_async_result = original
            with self.output_hidden():
                result = original(*args, **keywords)
            if isinstance(result, dict):  # before ansible-core 2.21
                finish(result)
                return result
            # The keys that Ansible knows are attributes, and result_data has the others.
            data = {**result.result_data, "ansible_job_id": result.async_job_id}
            finish(data)
            result.verbose_override = data.get("_ansible_verbose_override", result.verbose_override)
            result.result_data = {key: data[key] for key in result.result_data if key in data}
            return result

        TaskExecutor._poll_async_result = poll


class Lookup:
    loader = _alias("_loader")
    templar = _alias("_templar")


class Inventory:
    read_config = _alias("_read_config_data")
    set_composite_vars = _alias("_set_composite_vars")
    add_host_to_composed_groups = _alias("_add_host_to_composed_groups")
    add_host_to_keyed_groups = _alias("_add_host_to_keyed_groups")


class StatelessConnection:
    play_context = _alias("_play_context")

    def _connect(self) -> StatelessConnection:
        self._connected = True
        return self

    def close(self) -> None:
        self._connected = False


def worker_loader() -> DataLoader:
    """Ansible gives a connection no loader, and only the worker's own has the vault secrets."""
    return getattr(multiprocessing.current_process(), "_loader", None) or DataLoader()


def running_task_check_mode() -> Any:
    """Return the keyword check_mode of the task that a lookup serves, which may be a template."""
    worker: Any = multiprocessing.current_process()
    return worker._task.check_mode if multiprocessing.parent_process() else True


def read_file(loader: DataLoader, path: str) -> bytes:
    """Return a file's content, decrypted if need be."""
    return bytes(loader._get_file_contents(path)[0])


def task_id(task: Any) -> str:
    return str(task._uuid)


def result_data(result: Any) -> Mapping[str, Any]:
    """Return the dictionary in a result that a callback gets."""
    data: Mapping[str, Any] = result.result if hasattr(result, "result") else result._result  # before ansible-core 2.19
    return data


def result_origin(result: Any) -> tuple[Any, str]:
    """Return the task and the host's name of a result that a callback gets."""
    if hasattr(result, "task"):
        return result.task, str(result.host.name)
    return result._task, str(result._host.name)  # before ansible-core 2.19


def may_set_diff(task: Any) -> bool:
    """Tell whether the task, or something around it, has the keyword `diff`. By now an unset one reads as false too."""
    if any(isinstance(getattr(role, "_diff", True), (bool, str)) for role in task.get_dep_chain() or []):
        return True
    scope = task
    while scope is not None:
        source = scope.get_ds()
        if isinstance(source, Mapping) and "diff" in source:
            return True
        if isinstance(scope, Play):
            return source is None
        outer = getattr(scope, "_parent", False)
        scope = getattr(scope, "_play", None) if outer is None else outer or None
    return True


def hide_when_verbose(result: Result) -> None:
    """Keep a result that did not fail out of the output of -v. `register` still gets all of it."""
    result["_ansible_verbose_override"] = True


def print_from_thread(line: str) -> None:
    """Print to standard error, from any thread of a worker or of the main process.

    ansible-runner wraps Display.display, to write to the process's own standard error. In a worker, the lock on that
    belongs to the main thread for good, so the line goes straight to the queue that the main process prints from.
    """
    if multiprocessing.parent_process() is None:
        Display().display(line, stderr=True, screen_only=True)
    else:
        # The main process does not know yet of a secret that this task was the first to decrypt.
        Display()._final_q.send_display("display", secret_masker.load()(line), stderr=True, screen_only=True)


def plugin_routing(collection: Any) -> dict[str, Any]:
    """Return the live routing table of an imported collection."""
    routing: dict[str, Any] = collection._collection_meta["plugin_routing"]
    return routing
