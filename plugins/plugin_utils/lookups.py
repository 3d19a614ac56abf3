"""What the lookups share."""

from __future__ import annotations

import json
import os
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from . import command
from .runtime import ansible_private, ansible_versions, files, notes, reuse


class CommandLookup(ansible_private.Lookup, LookupBase):  # type: ignore[misc]
    NAME: str
    BINARY: str
    # The options that name files, and whether each takes several.
    PATHS: tuple[tuple[str, bool], ...]
    VAULTED = False

    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **options: Any) -> list[Any]:
        variables = variables or {}
        plugin = f"kubego.core.{self.NAME}"
        if any(terms):
            Display().warning(f"{plugin} takes only named options, and ignores its other arguments.")
        ansible_versions.mask_secrets(self.option_definitions, options)
        paths = []
        for option, several in self.PATHS:
            if option in options:
                options[option], found = files.resolve(options[option], several, lambda p: self._find(p, variables))
                paths += found
        attachments = {"vault": files.decrypt(self.loader, paths) if self.VAULTED else []}
        check_mode = bool(variables.get("ansible_check_mode"))
        environment = reuse.from_variables(variables, self.templar.template)
        # A task with check_mode: false really writes, which it must not do from what was only predicted.
        preview = notes.are_kept() and boolean(self.templar.template(ansible_private.running_task_check_mode()))
        name = f"{self.NAME}-lookup"
        answer = command.run(self.BINARY, name, plugin, options, attachments, check_mode, environment, preview)
        return list(json.loads(answer))

    def _find(self, path: str, variables: dict[str, Any]) -> str:
        """The working directory comes first, as it does in kubernetes.core."""
        expanded = os.path.expanduser(os.path.expandvars(path))
        if os.path.exists(expanded):
            return expanded
        if not path or "\n" in path:
            return path
        return str(self.find_file_in_search_path(variables, "files", expanded, ignore_missing=True) or path)
