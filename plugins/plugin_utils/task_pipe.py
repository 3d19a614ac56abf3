"""A named pipe from the action plugin to a module on the controller: see module_utils/ansible/pipe.go.

It carries the arguments, which Ansible would otherwise write to a file under `become` or `async`. It also tells the
module when to stop, which Ansible never does, and which a signal cannot do once the module runs as another user.
"""

from __future__ import annotations

import contextlib
import errno
import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from .reuse import is_on

# The module has 15 seconds to stop, and an async one may need a while to start.
WAIT_SECONDS = 60
# A module reports progress after ten seconds, and the pipe for that must exist by then.
PROGRESS_SECONDS = 9
PROGRESS_VARIABLE = "kubego_progress"

Execute = Callable[[dict[str, Any]], dict[str, Any]]


def run(
    action: ActionBase, payload: dict[str, str], is_async: bool, execute: Execute, task_vars: dict[str, Any]
) -> dict[str, Any]:
    """Execute a module that reads the result of envelope.pack from a pipe.

    If that is cut short, as by the task's timeout, stop the module and wait for it, so that a rescue runs after it.
    """
    if _playbook_is_gone():
        raise AnsibleError("the playbook has ended, so the module was not started")
    prefix = None if is_async else _progress_prefix(action, task_vars)
    sender = _Sender(_create(action), payload["_kubego"], is_async, prefix)
    sender.start()
    try:
        result = execute({"_kubego_pipe": sender.path, "_kubego_async": is_async})
        if is_async and result.get("started"):
            sender.join(WAIT_SECONDS)
        return result
    finally:
        sender.task_ended.set()
        sender.join(WAIT_SECONDS)
        sender.remove_pipe()


def _progress_prefix(action: ActionBase, task_vars: dict[str, Any]) -> str | None:
    """Return what each line of progress starts with, or None if the user wants none. The module sees to no_log."""
    setting = action._templar.template(task_vars[PROGRESS_VARIABLE]) if PROGRESS_VARIABLE in task_vars else None
    if not is_on(PROGRESS_VARIABLE, setting):
        return None
    return f"[{task_vars['inventory_hostname']}] " if len(task_vars.get("ansible_play_batch", ())) > 1 else ""


def _create(action: ActionBase) -> str:
    name = f"kubego-{os.urandom(12).hex()}"
    shared = action._is_become_unprivileged()
    folder = (action._connection._shell.tmpdir or action._make_tmp_path()) if shared else tempfile.gettempdir()
    path = os.path.join(folder, name)
    try:
        os.mkfifo(path, 0o600)
    except OSError as error:
        raise AnsibleError(f"cannot make a named pipe in {folder}: {error}; set TMPDIR to a local folder") from None
    if shared:
        action._fixup_perms2([folder, path])
    return path


def _playbook_is_gone() -> bool:
    """A worker survives an ansible-playbook that is killed, and gets a new parent."""
    playbook = multiprocessing.parent_process()
    return playbook is not None and playbook.pid != os.getppid()


class _Sender(threading.Thread):
    def __init__(self, path: str, envelope: str, is_async: bool, progress_prefix: str | None) -> None:
        super().__init__(daemon=True)
        self.path, self.envelope, self.is_async = path, envelope, is_async
        self.task_ended = threading.Event()
        self.progress_prefix = progress_prefix
        self.progress_path = f"kubego-{os.urandom(12).hex()}/{os.urandom(12).hex()}"

    def run(self) -> None:
        # The task's timeout is a signal, which must interrupt the main thread.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        descriptor = self._await_module()
        if descriptor is None:
            return
        self.remove_pipe()
        os.set_blocking(descriptor, True)
        with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
            suffix = "" if self.progress_prefix is None else f" {self.progress_path}"
            pipe.write(f"{self.envelope}{suffix}\n".encode())
            pipe.flush()
            if not self.is_async:
                self._stop_module_with_task(descriptor)

    def remove_pipe(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self.path)

    def _await_module(self) -> int | None:
        """Open the pipe once the module has, or return None if it never will."""
        while not self.task_ended.is_set():
            try:
                return os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno != errno.ENXIO:
                    break
            time.sleep(0.001)
        return None

    def _task_goes_on(self) -> bool:
        return not self.task_ended.wait(0.1) and not _playbook_is_gone()

    def _await_end_of_task(self) -> None:
        started = time.monotonic()
        while self._task_goes_on():
            if self.progress_prefix is not None and time.monotonic() - started > PROGRESS_SECONDS:
                prefix, self.progress_prefix = self.progress_prefix, None
                # The end of this thread would stop the module, which no failure to print is worth.
                with contextlib.suppress(Exception):
                    self._relay_progress(prefix)

    def _relay_progress(self, prefix: str) -> None:
        from . import progress

        with progress.relay(os.path.join(os.path.dirname(self.path), self.progress_path), prefix) as print_new_lines:
            while self._task_goes_on():
                print_new_lines()

    def _stop_module_with_task(self, descriptor: int) -> None:
        self._await_end_of_task()
        # The first byte stops the module. A write raises BrokenPipeError once it has stopped.
        while True:
            os.write(descriptor, b"\n")
            time.sleep(0.02)
