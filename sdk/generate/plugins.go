package generate

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

// Launcher is the file that Ansible runs for every module, with the arguments filled in: a binary module would be
// copied for every task. The modules' own names belong to their pages, and two underscores hide this from ansible-doc.
const Launcher = "plugins/modules/__launcher.sh"

const launcherScript = `#!/bin/sh
# %s
set -- "${KUBEGO_BINARY:?is set by the action plugin of %s}" "$KUBEGO_MODULE"
unset KUBEGO_MODULE
GOGC=400 exec "$@" - <<'KUBEGO_ARGUMENTS'
<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>
KUBEGO_ARGUMENTS
`

const tableHead = `"""What the action plugin must know of each module. %s"""

from typing import NamedTuple


class Module(NamedTuple):
    binary: str
    group: str
    files: dict[str, str]
    # For a file option, the other option and value that make it a destination.
    destination_if: dict[str, tuple[str, str]]


# fmt: off
MODULES = {
`

type dict = map[string]any

func (g *generator) addPlugins() {
	g.files[Launcher] = fmt.Sprintf(launcherScript, Notice, g.FullName())
	var table strings.Builder
	fmt.Fprintf(&table, tableHead, Notice)
	for _, m := range g.modules {
		g.files["plugins/modules/"+m.Name+".py"] = g.ansibleDoc(m)
		fmt.Fprintf(&table, "    %q: Module(%q, %q, %s, %s),\n", m.Name, m.binary, m.Group, pythonDict(fileOptions("", m.Options)), pythonDict(destinations(m)))
	}
	g.files["plugins/plugin_utils/module_table.py"] = table.String() + "}\n"
}

// pythonDict gives each entry a line, since ansible-test limits a line's length.
func pythonDict(entries []string) string {
	if entries == nil {
		return "{}"
	}
	return "{\n        " + strings.Join(entries, ",\n        ") + ",\n    }"
}

// fileOptions names a sub-option as "list.name".
func fileOptions(prefix string, options []ansible.Option) []string {
	var entries []string
	for _, option := range options {
		for _, treatment := range []string{"file", "vault", "template"} {
			if !option.Is(treatment) {
				continue
			}
			switch {
			case treatment == "vault" && option.Is("keyed"):
				treatment = "vault-keyed"
			case option.Is("fallback") && treatment != "template":
				treatment += "-fallback"
			case treatment == "vault" && option.Type != "path" && option.Type != "str":
				treatment = "vault-list"
			}
			for _, name := range append([]string{option.Name}, option.Aliases...) {
				entries = append(entries, fmt.Sprintf("%q: %q", prefix+name, treatment))
			}
		}
		if option.Is("inherits") {
			for _, name := range append([]string{option.Name}, option.Aliases...) {
				entries = append(entries, fileOptions(name+".", option.Options)...)
			}
		}
	}
	return entries
}

func destinations(m module) []string {
	var entries []string
	for _, option := range m.Options {
		if other, value, ok := strings.Cut(option.DestinationIf, "="); ok {
			for _, name := range append([]string{option.Name}, option.Aliases...) {
				entries = append(entries, fmt.Sprintf("%q: (%q, %q)", name, other, value))
			}
		}
	}
	return entries
}

func plainYAML(value any) string {
	data, err := yaml.Marshal(value)
	if err != nil {
		panic(err) // only for a type that JSON cannot hold
	}
	return string(data)
}
