"""The channel to a binary on the controller: a Unix socket with a frame of JSON on each line.

The arguments go out, which Ansible would otherwise write to a file under `become` or `async`. The frames of
module_utils/ansible/channel.go come back. Ending our side stops the module, which Ansible never does, and which a
signal cannot do once the module runs as another user.
"""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from ansible.errors import AnsibleError

from . import ansible_private, notes

# The module has 15 seconds to stop, and an async one may need a while to start.
WAIT_SECONDS = 60
POLL_SECONDS = 0.1
# What a socket's address holds on macOS.
MAX_PATH_BYTES = 103


class Channel:
    """Serves one binary, for as long as the `with` block lasts.

    If the block is cut short, as by the task's timeout, its end stops the module and waits for it, so that a rescue
    runs after it.
    """

    def __init__(self, envelope: bytes, prefix: str = "", shared_folders: Sequence[str] = ()) -> None:
        """The prefix starts each line of progress. With shared_folders, which all can enter, any user may connect."""
        if _playbook_is_gone():
            raise AnsibleError("the playbook has ended, so the module was not started")
        self._envelope, self._prefix = envelope, prefix
        self._listener, self._path = _listen(shared_folders)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        # What the binary needs to connect.
        self.argument = {"_kubego_channel": self._path}
        # All but progress and questions. It is whole after the block.
        self.frames: list[dict[str, Any]] = []

    def __enter__(self) -> Channel:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self.await_module()

    def request(self, check_mode: bool, no_log: bool = False) -> bytes:
        """Return the standard input of a binary that a plugin starts itself."""
        return json.dumps({**self.argument, "_ansible_check_mode": check_mode, "_ansible_no_log": no_log}).encode()

    def await_module(self) -> None:
        """Wait until the module has closed the channel. An async one does so once it has its arguments."""
        self._thread.join(WAIT_SECONDS)

    def _serve(self) -> None:
        # The task's timeout is a signal, which must interrupt the main thread.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        # If the module has died, its result tells how.
        with contextlib.suppress(OSError):
            if module := self._accept():
                with module:
                    module.settimeout(None)
                    module.sendall(b'{"arguments":%s}\n' % self._envelope)
                    for line in self._lines(module):
                        self._receive(json.loads(line), module)

    def _is_over(self) -> bool:
        return self._ended.is_set() or _playbook_is_gone()

    def _accept(self) -> socket.socket | None:
        self._listener.settimeout(POLL_SECONDS)
        try:
            while not self._is_over():
                with contextlib.suppress(TimeoutError):
                    return self._listener.accept()[0]
            return None
        finally:
            self._listener.close()
            shutil.rmtree(os.path.dirname(self._path), ignore_errors=True)

    def _lines(self, module: socket.socket) -> Iterator[bytes]:
        module.settimeout(POLL_SECONDS)
        unfinished = bytearray()
        while True:
            if self._is_over():
                module.settimeout(None)
                with contextlib.suppress(OSError):  # macOS, if the module has closed already
                    module.shutdown(socket.SHUT_WR)
            try:
                data = module.recv(1 << 18)
            except TimeoutError:
                continue
            if not data:
                return
            unfinished += data
            if b"\n" in data:
                *lines, unfinished = unfinished.split(b"\n")
                yield from map(bytes, lines)

    def _receive(self, frame: dict[str, Any], module: socket.socket) -> None:
        if "recall" in frame:
            answer = json.dumps({"notes": notes.recall(frame["recall"])}).encode()
            module.settimeout(None)
            with contextlib.suppress(BrokenPipeError):  # our side has ended, and the module's last frames are to come
                module.sendall(answer + b"\n")
            module.settimeout(POLL_SECONDS)
        elif "progress" in frame:
            # The end of this thread would stop the module, which no failure to print is worth.
            with contextlib.suppress(Exception):
                ansible_private.print_from_thread(self._prefix + frame["progress"])
        else:
            self.frames.append(frame)


def _listen(shared_folders: Sequence[str]) -> tuple[socket.socket, str]:
    failures = []
    for parent in shared_folders or (tempfile.gettempdir(), "/tmp"):
        try:
            return _listen_in(parent, bool(shared_folders))
        except OSError as error:
            failures.append(f"{parent}: {error}")
    setting = "ansible_system_tmpdirs" if shared_folders else "TMPDIR"
    raise AnsibleError(f"cannot make a socket in {', or in '.join(failures)}; set {setting} to a local folder")


def _listen_in(parent: str, shared: bool) -> tuple[socket.socket, str]:
    with contextlib.ExitStack() as undo:
        folder = tempfile.mkdtemp(prefix="kubego-", dir=parent)
        undo.callback(shutil.rmtree, folder)
        bound, path = os.path.join(folder, "socket"), os.path.join(folder, os.urandom(12).hex())
        if len(os.fsencode(path)) > MAX_PATH_BYTES:
            raise OSError("the path is too long")
        listener = undo.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(bound)
        listener.listen()
        # Only the module is told the new name. No other user can list the folder, and /proc/net/unix keeps the old one.
        os.rename(bound, path)
        os.chmod(path, 0o666 if shared else 0o600)
        os.chmod(folder, 0o711 if shared else 0o700)
        undo.pop_all()
    return listener, path


def _playbook_is_gone() -> bool:
    """A worker survives an ansible-playbook that is killed, and gets a new parent."""
    playbook = multiprocessing.parent_process()
    return playbook is not None and playbook.pid != os.getppid()
