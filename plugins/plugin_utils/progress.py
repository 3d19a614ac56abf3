"""Prints what a long task is doing: see module_utils/ansible/progress.go. A short task never imports this."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator

from ansible.utils.display import Display


@contextlib.contextmanager
def relay(path: str, prefix: str) -> Iterator[Callable[[], None]]:
    """Make the named pipe and its folder, and give a function that prints the lines that have arrived."""
    try:
        reader = _Reader(path, prefix)
    except OSError as error:
        _remove(path)
        Display().warning(f"This task cannot show its progress: {error}")
        yield lambda: None
        return
    try:
        yield reader.print_new_lines
    finally:
        os.close(reader.descriptor)
        _remove(path)


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(path))


class _Reader:
    def __init__(self, path: str, prefix: str) -> None:
        self.path, self.prefix, self.unfinished, self.connected = path, prefix, b"", False
        # The module may run as any user. Only it was told the pipe's name, and no other user can list the folder.
        folder = os.path.dirname(path)
        os.mkdir(folder, 0o700)
        os.mkfifo(path, 0o600)
        os.chmod(path, 0o622)
        os.chmod(folder, 0o711)
        self.descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)

    def print_new_lines(self) -> None:
        try:
            data = os.read(self.descriptor, 65536)
            has_writer = bool(data)
        except BlockingIOError:
            data, has_writer = b"", True
        if has_writer and not self.connected:
            # From here on, a worker that is killed leaves nothing behind.
            self.connected = True
            _remove(self.path)
        *lines, self.unfinished = (self.unfinished + data).split(b"\n")
        for line in lines:
            # In ansible-core 2.20 a worker has no standard error. Display hands the line to the main process.
            Display().display(self.prefix + line.decode(errors="replace"), stderr=True, screen_only=True)
