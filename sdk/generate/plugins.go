package generate

import (
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

// Ansible copies a binary module for every task. It copies this instead, with the arguments filled in.
const launcher = `#!/bin/sh
# %s
GOGC=400 exec "${KUBEGO_BINARY:?is set by the action plugin of %s}" %s - <<'KUBEGO_ARGUMENTS'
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


# ruff: noqa: E501
# fmt: off
MODULES = {
`

type dict = map[string]any

func (g *generator) addPlugins() {
	var table strings.Builder
	fmt.Fprintf(&table, tableHead, Notice)
	for _, m := range g.modules {
		g.files["plugins/modules/"+m.Name+".sh"] = fmt.Sprintf(launcher, Notice, g.FullName(), m.Name)
		g.files["plugins/modules/"+m.Name+".yml"] = toYAML(g.sidecar(m))
		fmt.Fprintf(&table, "    %q: Module(%q, %q, {%s}, {%s}),\n", m.Name, m.binary, m.Group, strings.Join(fileOptions(m), ", "), strings.Join(destinations(m), ", "))
	}
	g.files["plugins/plugin_utils/module_table.py"] = table.String() + "}\n"
}

func fileOptions(m module) []string {
	var entries []string
	for _, option := range m.Options {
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
				entries = append(entries, fmt.Sprintf("%q: %q", name, treatment))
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

func (g *generator) sidecar(m module) dict {
	support := map[bool]string{true: "full", false: "none"}
	documentation := dict{
		"module":            m.Name,
		"short_description": strings.ReplaceAll(m.summary, "`", ""),
		"description":       markup(m.paragraphs),
		"author":            g.Authors,
		"options":           g.entries(m.Options, "suboptions"),
		"attributes": dict{
			"check_mode": dict{"description": "Predicts C(changed) and writes nothing.", "support": support[!m.SkipInCheckMode]},
			"diff_mode":  dict{"description": "Shows what changed, or would.", "support": support[m.Diff]},
		},
	}
	if notes := g.notes(m); notes != nil {
		documentation["notes"] = markup(notes)
	}
	return dict{"DOCUMENTATION": documentation, "EXAMPLES": m.examples, "RETURN": g.entries(m.Returns, "contains")}
}

func (g *generator) entries(options []ansible.Option, childKey string) dict {
	all := dict{}
	for _, option := range g.documented(options) {
		entry := dict{"description": markup(g.describe(option)), "type": option.Type}
		if option.Elements != "" {
			entry["elements"] = option.Elements
		}
		if option.Aliases != nil {
			entry["aliases"] = option.Aliases
		}
		if option.Choices != nil {
			entry["choices"] = option.Choices
		}
		if option.Default != nil {
			entry["default"] = option.Default
		}
		if option.Is("required") {
			entry["required"] = true
		}
		if children := g.entries(option.Options, childKey); len(children) > 0 {
			entry[childKey] = children
		}
		all[option.Name] = entry
	}
	return all
}

var backticks = regexp.MustCompile("`[^`]+`")

// markup turns backticks into Ansible's markup. Only V() can hold a closing parenthesis.
func markup(paragraphs []string) []string {
	out := make([]string, len(paragraphs))
	for i, paragraph := range paragraphs {
		out[i] = backticks.ReplaceAllStringFunc(paragraph, func(code string) string {
			code = strings.Trim(code, "`")
			if strings.Contains(code, ")") {
				return "V(" + strings.NewReplacer(`\`, `\\`, ")", `\)`).Replace(code) + ")"
			}
			return "C(" + code + ")"
		})
	}
	return out
}

func toYAML(value any) string {
	data, err := yaml.Marshal(value)
	if err != nil {
		panic(err) // only for a type that JSON cannot hold
	}
	return "# " + Notice + "\n" + string(data)
}
