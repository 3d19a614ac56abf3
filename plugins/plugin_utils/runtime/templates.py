"""The template option, rendered on the controller."""

from __future__ import annotations

import codecs
import glob
import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

import ansible.template
from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean

from . import envelope
from .ansible_private import Action, read_file

DELIMITERS = {f"{part}_{end}_string" for part in ("block", "variable", "comment") for end in ("start", "end")}
SWITCHES = {"trim_blocks", "lstrip_blocks"}
SETTINGS = DELIMITERS | SWITCHES | {"newline_sequence"}
NEWLINES = {"\\n": "\n", "\\r": "\r", "\\r\\n": "\r\n"}
EXTENSIONS = (".yml", ".yaml", ".json")


def render(action: Action, value: Any, task_vars: dict[str, Any]) -> list[tuple[str, bytes]]:
    """Return the path and the rendered text of each template that the option names."""
    rendered = []
    for item in value if isinstance(value, list) else [value]:
        path, settings = _parse(item)
        sources = [source for match in _find(action, path) for source in _expand(match)]
        if not sources:
            raise AnsibleError(f"template: {path} has no manifest files ({', '.join(EXTENSIONS)}, .j2)")
        for source in sources:
            try:
                rendered.append((source, envelope.to_raw_bytes(_render(action, source, settings, task_vars))))
            except (AnsibleError, UnicodeError) as error:
                raise AnsibleError(f"cannot render the template {source}: {error}") from None
    return rendered


def _find(action: Action, path: str) -> list[str]:
    """Return the file or folder of that name, or else a glob's matches in the first place that has any."""
    # A variable that came out empty must not stand for all of templates/.
    if not path.strip():
        raise AnsibleError("template has an empty path")
    try:
        return [str(action.find_file("templates", path))]
    except AnsibleError:
        if not any(character in path for character in "*?["):
            raise
    for folder in [*action.task.get_search_path(), action.loader.get_basedir()]:
        for base in (os.path.join(folder, "templates"), folder):
            if matches := glob.glob(os.path.join(glob.escape(base), os.path.expanduser(path))):
                return sorted(matches)
    return []


def _expand(path: str) -> Iterator[str]:
    """Yield a file, or a folder's manifests in the order in which src takes them."""
    if not os.path.isdir(path):
        yield path
        return
    try:
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
    except OSError as error:
        raise AnsibleError(f"cannot read the templates in {path}: {error.strerror}") from None
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _expand(entry.path)
        elif _is_manifest(entry.name.lower()):
            yield entry.path


def _is_manifest(name: str) -> bool:
    stem = name.removesuffix(".j2")
    return stem.endswith(EXTENSIONS) or (stem != name and "." not in stem)


def _parse(item: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(item, str):
        return item, {}
    if not isinstance(item, Mapping) or not isinstance(item.get("path"), str):
        raise AnsibleError("template must be a path, a dictionary with a path, or a list of those")
    settings = {key: value for key, value in item.items() if key != "path" and value is not None}
    if unknown := sorted(settings.keys() - SETTINGS):
        raise AnsibleError(
            f"template has no setting {', '.join(unknown)}; it takes path, {', '.join(sorted(SETTINGS))}"
        )
    for key in SWITCHES & settings.keys():
        settings[key] = boolean(settings[key])
    if "newline_sequence" in settings:
        settings["newline_sequence"] = NEWLINES.get(settings["newline_sequence"], settings["newline_sequence"])
        if settings["newline_sequence"] not in NEWLINES.values():
            raise AnsibleError(f"template's newline_sequence must be one of {', '.join(NEWLINES)}")
    return item["path"], settings


def _render(action: Action, source: str, settings: dict[str, Any], task_vars: dict[str, Any]) -> str:
    data = read_file(action.loader, source)
    text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    folders = [*task_vars.get("ansible_search_path", []), action.loader.get_basedir(), os.path.dirname(source)]
    context = {
        "searchpath": [path for folder in folders for path in (os.path.join(folder, "templates"), folder)],
        "available_variables": {"ansible_managed": "Ansible managed", "template_path": source, **task_vars},
    }
    if hasattr(ansible.template, "trust_as_template"):  # ansible-core 2.19 and later
        templar = action.templar.copy_with_new_env(**context)
        result = templar.template(
            ansible.template.trust_as_template(text), escape_backslashes=False, overrides=settings
        )
    else:
        templar = action.templar.copy_with_new_env(
            environment_class=ansible.template.AnsibleEnvironment, **context, **settings
        )
        result = templar.do_template(text, escape_backslashes=False)
    # A template that is one expression keeps that expression's type, and an empty one gives None.
    return str(result) if isinstance(result, str) else json.dumps(result, default=str, ensure_ascii=False)
