"""Fails a task that module_defaults under a name of kubernetes.core were meant for, and did not reach.

It would otherwise lose its kubeconfig or context, and act on the default cluster.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ansible.errors import AnsibleActionFail

from ..module_table import MODULES

OLD_COLLECTIONS = ("kubernetes.core", "community.kubernetes")

Options = Mapping[str, Any]


def check(module: str, levels: Sequence[Options], args: Options, template: Callable[[Any], Options]) -> None:
    """The levels are the task's module_defaults, outermost first. Its args have those that Ansible applied."""
    old, new = _names(module, OLD_COLLECTIONS), _names(module, ("kubego.core",))
    # As in Ansible, an inner entry replaces one of the same name, and a module's entry outranks a group's.
    ranked = {
        name: ((not name.startswith("group/"), depth, name in new), options)
        for depth, level in enumerate(levels)
        for name, options in level.items()
        if name in old or name in new
    }
    if not ranked.keys() & old:
        return
    entries = [
        (name, options if isinstance(options, Mapping) else template(options or {}))
        for name, (_, options) in sorted(ranked.items(), key=lambda item: item[1][0])
    ]
    lost: dict[str, list[str]] = {}
    for option in sorted({option for name, options in entries if name in old for option in options}):
        *outranked, (name, value) = [(name, options[option]) for name, options in entries if option in options]
        if not _arrived(option, value, [other for _, other in outranked if other != value], args, template):
            lost.setdefault(name, []).append(option)
    if lost:
        listed = "; ".join(f"{', '.join(options)} under {name}" for name, options in lost.items())
        raise AnsibleActionFail(
            f"module_defaults that are meant for this task do not reach kubego.core.{module}: {listed}. "
            f"The task has done nothing. Wherever an old name has defaults, give {new[-1]} the same ones."
        )


def _names(module: str, collections: Sequence[str]) -> list[str]:
    group = MODULES[module].group
    names = [f"{collection}.{module}" for collection in collections]
    names += [f"group/{collection}.{group}" for collection in collections if group]
    # This is how Ansible spells the short group/k8s.
    return [*names, "group/ansible.builtin.k8s"] if group == "k8s" and collections == OLD_COLLECTIONS else names


def _arrived(option: str, value: Any, others: list[Any], args: Options, template: Callable[[Any], Options]) -> bool:
    """Tell whether the task has the value or one of its own, rather than none or one that the value outranks."""

    # A template may run a lookup, so it is evaluated only where the answer depends on it.
    def evaluated(raw: Any) -> Any:
        return template({option: raw}).get(option)

    if option not in args:
        return evaluated(value) is None
    return all(evaluated(other) != args[option] for other in others) or evaluated(value) == args[option]
