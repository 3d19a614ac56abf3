"""Placing a binary where the collection is out of reach: on another host, or for an unprivileged become user.

remote_cache.sh is the target's half. It runs as the user who will run the module, so no user runs another's files.
"""

from __future__ import annotations

import hashlib
import re
import shlex
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.utils.unsafe_proxy import wrap_var

from .. import NAME, binaries, locks
from ..ansible_private import Action

CACHE_VARIABLE = "kubego_cache_dir"


def place(action: Action, name: str, task_vars: dict[str, Any]) -> str:
    """Return the path of a binary on the task's target. Once it is there, this costs one round trip."""
    if action.targets_windows():
        raise AnsibleError(
            f"{NAME} has no binaries for Windows; run the task on the controller, with `delegate_to: localhost`"
        )
    parent = _cache_parent(action, task_vars)
    report = _look(action, name, parent)
    source = binaries.obtain(name, binaries.platform_of(report["system"], report["machine"]))
    checksum = binaries.checksums(name).get(source)
    if not checksum:
        raise AnsibleError(f"{source} is not in the collection's FILES.json; reinstall {NAME}")
    folder = report["folder"]
    if checksum not in report:
        # Forks that delegate to one host would each upload the same file.
        target = hashlib.sha256(repr((action.play_context.remote_addr, report["node"], folder)).encode()).hexdigest()
        with locks.held(Path(constants.DEFAULT_LOCAL_TMP, f"kubego-{target}.lock")):
            if checksum not in _look(action, name, parent):
                _upload(action, source, folder, checksum)
    # The target chose this text, and ansible-core before 2.19 would take it for a template.
    unsafe: str = wrap_var(f"{folder}/{checksum}")
    return unsafe


def _cache_parent(action: Action, task_vars: dict[str, Any]) -> str:
    variables = task_vars.get("ansible_delegated_vars", {}).get(action.task.delegate_to, task_vars)
    if not variables.get(CACHE_VARIABLE):
        return ""
    parent = str(
        action.templar.copy_with_new_env(available_variables=variables).template(variables[CACHE_VARIABLE]) or ""
    )
    if not re.match("$|/|~$|~/", parent):
        raise AnsibleError(f"{CACHE_VARIABLE} must start with / or ~/, and is {parent!r}")
    return parent


def _look(action: Action, name: str, parent: str) -> dict[str, str]:
    # The platform is not known yet, so this asks after every platform's binary.
    wanted = [f"{checksum}:{path.stat().st_size}" for path, checksum in binaries.checksums(name).items()]
    temporary = ":".join(action.get_shell_option("system_tmpdirs", ["/tmp"]))
    output = _run(action, name, "look", name, parent, temporary, *wanted)
    # Login scripts print what they like, and a terminal ends lines with CRLF.
    report = dict(re.findall(r"^kubego:(\w+)=(.*?)\r*$", output, re.MULTILINE))
    if not report.keys() >= {"folder", "system", "machine", "node"}:
        raise AnsibleError(f"{NAME} needs a POSIX shell on the target, which answered: {output!r}")
    return report


def _upload(action: Action, source: Path, folder: str, checksum: str) -> None:
    temporary = action.shell.tmpdir or action.make_tmp_path()
    upload = action.shell.join_path(temporary, source.name)
    action.transfer_file(str(source), upload)
    action.fix_permissions([temporary, upload])
    _run(action, source.name, "store", folder, upload, checksum)
    # An async task would leave the upload behind.
    action.remove_tmp_path(temporary)


def _run(action: Action, name: str, *arguments: str) -> str:
    script = re.sub(r"(?m)^ *(#.*\n)?", "", Path(__file__).with_name("remote_cache.sh").read_text())
    # `sudo -i` and csh mangle these characters even in quotes, and `su` leaves no standard input to send them by.
    escaped = re.sub(r"[\n$'\\%!]", lambda match: f"\\{ord(match[0]):03o}", f"set -- {shlex.join(arguments)}\n{script}")
    result = action.execute_command(f"printf '{escaped}' | /bin/sh")
    if result["rc"]:
        cause = f"{result['stdout']}\n{result['stderr']}".strip()
        raise AnsibleError(f"{NAME} cannot place its binary {name} on the target: {cause}")
    return str(result["stdout"])
