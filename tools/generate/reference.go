package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

func isConnectionOption(option ansible.Option) bool {
	return strings.HasPrefix(option.Source, "kubego/module_utils/kube.")
}

func addReference(files output, modules []module) {
	head := "<!-- " + notice + " -->\n"
	var index strings.Builder
	index.WriteString(head + "# Modules\n\n`ansible-doc kubego.core.NAME` shows the same pages.\n\n| Module | What it does |\n|---|---|\n")
	for _, m := range modules {
		fmt.Fprintf(&index, "| [%s](%[1]s.md) | %s |\n", m.Name, m.summary)
		files["docs/modules/"+m.Name+".md"] = head + page(m)
		if m.Name == "k8s_info" {
			shared := slices.DeleteFunc(slices.Clone(m.Options), func(o ansible.Option) bool { return !isConnectionOption(o) })
			files["docs/modules/connection-options.md"] = head + "# Connection options\n\n[Connecting](../connecting.md) says how they combine.\n\n" + table("Option", shared)
		}
	}
	files["docs/modules/README.md"] = index.String()
}

func page(m module) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# kubego.core.%s\n\n%s.\n\n%s\n\n", m.Name, m.summary, strings.Join(m.paragraphs, "\n\n"))
	fmt.Fprintf(&out, "## Examples\n\n```yaml\n%s```\n\n## Options\n\n", m.examples)
	var shared []string
	own := slices.DeleteFunc(slices.Clone(m.Options), func(option ansible.Option) bool {
		if isConnectionOption(option) {
			shared = append(shared, "`"+option.Name+"`")
		}
		return isConnectionOption(option)
	})
	if len(own) > 0 {
		out.WriteString(table("Option", own) + "\n")
	}
	notes := m.notes()
	if shared != nil {
		notes = append(notes, "Takes the [connection options](connection-options.md) "+strings.Join(shared, ", ")+".")
	}
	for _, note := range notes {
		out.WriteString("- " + note + "\n")
	}
	if m.Returns != nil {
		out.WriteString("\n## Return values\n\n" + table("Key", m.Returns))
	}
	return out.String()
}

func table(title string, options []ansible.Option) string {
	return "| " + title + " | Type | Description |\n|---|---|---|\n" + rows("", options)
}

func rows(prefix string, options []ansible.Option) string {
	var out strings.Builder
	for _, option := range options {
		kind, words := option.Type, describe(option)
		if option.Elements != "" {
			kind += " of " + option.Elements
		}
		if option.Is("required") {
			kind += ", required"
		}
		if option.Choices != nil {
			words = append(words, "One of `"+strings.Join(option.Choices, "`, `")+"`.")
		}
		if option.Default != nil {
			value, _ := json.Marshal(option.Default)
			words = append(words, "Default: `"+strings.Trim(string(value), `"`)+"`.")
		}
		if option.Aliases != nil {
			words = append(words, "Also spelt `"+strings.Join(option.Aliases, "`, `")+"`.")
		}
		fmt.Fprintf(&out, "| `%s%s` | %s | %s |\n", prefix, option.Name, kind, strings.ReplaceAll(strings.Join(words, " "), "|", `\|`))
		out.WriteString(rows(prefix+option.Name+".", option.Options))
	}
	return out.String()
}
