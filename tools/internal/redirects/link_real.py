"""Links the Python code of the real kubernetes.core into the redirects, for the collections that import it.

It takes links on disk: Ansible gathers a module's imports from the first folder that has the collection's name, and
runs none of that collection's code beforehand.

`make install-compat` loads this file from outside the collections path, so it imports nothing beside it.
"""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase
from ansible.utils.collection_loader import AnsibleCollectionConfig

PLUGINS = Path(os.path.abspath(__file__)).parents[1]
COLLECTIONS_PATH = PLUGINS.parents[3]
COLLECTION = "ansible_collections/kubernetes/core"
# A collections path that Ansible does not search, for a copy that is installed only to be linked.
PRIVATE_PATH = "kubernetes.core.real"


def candidates() -> Iterator[Path]:
    """In the order in which Ansible would come upon them without the redirects."""
    for path in (COLLECTIONS_PATH, *map(Path, AnsibleCollectionConfig.collection_paths)):
        yield path / COLLECTION
        yield path / PRIVATE_PATH / COLLECTION
        moved_aside = path.glob("kubernetes.core.replaced-*/core")
        yield from sorted(moved_aside, key=lambda folder: folder.parent.stat().st_mtime, reverse=True)


def is_real(folder: Path) -> bool:
    return os.path.isdir(folder / "plugins/module_utils") and not (folder / "plugins/action/link_real.py").exists()


def links_to(real: Path) -> dict[str, str]:
    """The target of each link in the plugins folder. Our action folder stays, so the real one gets another name."""
    links = {}
    for folder in (real.resolve() / "plugins").iterdir():
        if folder.is_dir() and folder.name not in ("modules", "__pycache__"):
            # A relative link survives when a project's collections folder is moved, or mounted elsewhere.
            nearby = folder.is_relative_to(COLLECTIONS_PATH.resolve())
            name = "real_action" if folder.name == "action" else folder.name
            links[name] = os.path.relpath(folder, PLUGINS.resolve()) if nearby else str(folder)
    return links


def replace_with_link(path: Path, target: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.symlink_to(target)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    draft.replace(path)


class ActionModule(ActionBase):  # type: ignore[misc]
    def __init__(self, task: Any, *args: Any, **keywords: Any) -> None:
        super().__init__(task, *args, **keywords)
        self.task = task

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.validate_argument_spec({})
        real = next(filter(is_real, candidates()), None)
        if real is None:
            private = shlex.quote(str(COLLECTIONS_PATH / PRIVATE_PATH))
            raise AnsibleActionFail(
                "The real kubernetes.core is in none of Ansible's collections paths. Install it beside the redirects "
                f"with `ansible-galaxy collection install --force -p {private} kubernetes.core`, then run this again."
            )
        desired = links_to(real)
        current = {path.name: os.readlink(path) for path in PLUGINS.iterdir() if path.is_symlink()}
        if desired != current and not self.task.check_mode:
            try:
                for name in current.keys() - desired.keys():
                    (PLUGINS / name).unlink()
                for name, target in desired.items():
                    replace_with_link(PLUGINS / name, target)
            except OSError as error:
                raise AnsibleActionFail(
                    f"Cannot link {real} into {PLUGINS}: {error.strerror}. Run this as the owner of that folder."
                ) from error
        return {"changed": desired != current, "path": str(real)}
