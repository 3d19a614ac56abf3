"""What the tasks of a --check run leave for the later ones: see module_utils/ansible/notes.go.

Only the binaries know what a note means. It may hold a Secret, so each is an encrypted file in the run's private
folder, under a key that is in no file.
"""

from __future__ import annotations

import hmac
import json
import multiprocessing
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible import constants, context
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE_BYTES = 12
# The host of a task that runs on the controller.
CONTROLLER = ""

Note = Mapping[str, Any]


def are_kept() -> bool:
    """In a real run, the tasks after one with check_mode: true do not build on what it would have done."""
    return bool(context.CLIARGS.get("check"))


def keep(notes: Iterable[Note], host: str, hidden: bool) -> None:
    """Store the notes of a task that ran on a host. If it has no_log, all their content is secret."""
    for note in notes:
        record = json.dumps({**note, "host": host, "secret": hidden or note.get("secret", False)}).encode()
        path, nonce = _path(note["path"]).with_suffix(".note"), os.urandom(NONCE_BYTES)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(nonce + AESGCM(_key("content")).encrypt(nonce, record, None))
        partial.replace(path)


def recall(path: Sequence[str]) -> list[Note]:
    """Return the notes whose path is, or starts with, the given one."""
    folder = _path(path)
    exact = folder.with_suffix(".note")
    files = [exact] if exact.exists() else folder.rglob("*.note")
    cipher = AESGCM(_key("content"))
    stored = map(Path.read_bytes, files)
    return [json.loads(cipher.decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], None)) for data in stored]


def for_host(host: str) -> list[Note]:
    """Return all notes as another host may have them. Ansible writes a task's arguments to a file there."""
    return [
        note
        if note["host"] == host and not note["secret"]
        else {"path": note["path"], "public": note.get("public"), "withheld": "content" in note}
        for note in recall(())
    ]


def _key(purpose: str) -> bytes:
    """Python draws the authkey at random when the run starts, and each worker inherits it."""
    return hmac.digest(multiprocessing.current_process().authkey, f"kubego notes: {purpose}".encode(), "sha256")


def _path(path: Sequence[str]) -> Path:
    key = _key("names")
    names = (hmac.digest(key, part.encode(), "sha256")[:12].hex() for part in path)
    return Path(constants.DEFAULT_LOCAL_TMP, "kubego-notes", *names)
