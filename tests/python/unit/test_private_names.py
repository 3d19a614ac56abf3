from __future__ import annotations

import ast
import unittest
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ansible.playbook.play import Play
from ansible_collections.kubego.core.plugins.plugin_utils.runtime import ansible_private

PLUGINS = Path(ansible_private.__file__).parents[2]


def private_names(path: Path) -> set[str]:
    """Return the attributes with one leading underscore that a file reads and does not define."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    defined |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    used = {node.attr for node in attributes if node.attr.startswith("_") and not node.attr.startswith("__")}
    return used - defined - {"_replace"}  # of NamedTuple


def task(roles: list[Any], **outer: Any) -> Any:
    return SimpleNamespace(get_dep_chain=lambda: roles, get_ds=dict, **outer)


class PrivateNamesTest(unittest.TestCase):
    def test_no_other_file_uses_one(self) -> None:
        using = {path.name: names for path in PLUGINS.rglob("*.py") if (names := private_names(path))}
        self.assertIn("_uuid", using.pop("ansible_private.py"))
        self.assertEqual(using, {})

    def test_fields_are_hidden_if_a_name_is_missing(self) -> None:
        play = Play.load({"hosts": "all"})
        self.assertFalse(ansible_private.may_set_diff(task([SimpleNamespace(_diff=None)], _parent=None, _play=play)))
        for missing, incomplete in {
            "_diff": task([SimpleNamespace()], _parent=None, _play=play),
            "_parent": task([], _play=play),
            "_play": task([], _parent=None),
        }.items():
            with self.subTest(missing):
                self.assertTrue(ansible_private.may_set_diff(incomplete))
