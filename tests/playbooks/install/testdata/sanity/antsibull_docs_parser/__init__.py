"""Stands in for a library of validate-modules that only PyPI has. The markup within descriptions goes unchecked."""

from types import SimpleNamespace

dom = SimpleNamespace(PluginIdentifier=dict)
