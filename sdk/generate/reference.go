package generate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"kubego/module_utils/ansible"
)

// sharedPage describes the options of a package once, for all the modules that take them.
type sharedPage struct{ title, introduction string }

func (p sharedPage) file() string {
	return strings.ReplaceAll(strings.ToLower(p.title), " ", "-") + ".md"
}

func (g *generator) addReference() {
	head := "<!-- " + Notice + " -->\n"
	var index strings.Builder
	fmt.Fprintf(&index, "%s# Modules\n\n`ansible-doc %s.NAME` shows the same pages.\n\n| Module | What it does |\n|---|---|\n", head, g.FullName())
	fullest := map[sharedPage][]ansible.Option{}
	for _, m := range g.modules {
		fmt.Fprintf(&index, "| [%s](%[1]s.md) | %s |\n", m.Name, m.summary)
		own, shared := g.splitOptions(m)
		g.files["docs/modules/"+m.Name+".md"] = head + g.page(m, own, shared)
		for page, options := range shared {
			if len(options) > len(fullest[page]) {
				fullest[page] = options
			}
		}
	}
	for page, options := range fullest {
		g.files["docs/modules/"+page.file()] = fmt.Sprintf("%s# %s\n\n%s\n\n%s", head, page.title, page.introduction, g.table("Option", options, ""))
	}
	g.files["docs/modules/README.md"] = index.String()
}

func (g *generator) splitOptions(m module) (own []ansible.Option, shared map[sharedPage][]ansible.Option) {
	shared = map[sharedPage][]ansible.Option{}
	for _, option := range m.Options {
		importPath, _ := splitSource(option.Source)
		if page := g.commentsOf(importPath).page; page.title != "" {
			shared[page] = append(shared[page], option)
		} else {
			own = append(own, option)
		}
	}
	return own, shared
}

func (g *generator) page(m module, own []ansible.Option, shared map[sharedPage][]ansible.Option) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s.%s\n\n%s.\n\n%s\n\n", g.FullName(), m.Name, m.summary, strings.Join(m.paragraphs, "\n\n"))
	if d := m.Deprecated; d != nil {
		fmt.Fprintf(&out, "This module %s %s %s\n\n", removalText(d.Removal), d.Why, d.Alternative)
	}
	if m.added != "" {
		fmt.Fprintf(&out, "Added in %s.\n\n", m.added)
	}
	fmt.Fprintf(&out, "## Examples\n\n```yaml\n%s```\n\n## Options\n\n", m.examples)
	if len(own) > 0 {
		out.WriteString(g.table("Option", own, m.added) + "\n")
	}
	notes := g.notes(m)
	for _, page := range slices.SortedFunc(maps.Keys(shared), func(a, b sharedPage) int { return strings.Compare(a.title, b.title) }) {
		var names []string
		for _, option := range shared[page] {
			names = append(names, "`"+option.Name+"`")
		}
		notes = append(notes, fmt.Sprintf("Takes the [%s](%s) %s.", strings.ToLower(page.title), page.file(), strings.Join(names, ", ")))
	}
	for _, note := range notes {
		out.WriteString("- " + note + "\n")
	}
	if m.Returns != nil {
		out.WriteString("\n## Return values\n\n" + g.table("Key", m.Returns, m.added))
	}
	return out.String()
}

func (g *generator) table(title string, options []ansible.Option, since string) string {
	return "| " + title + " | Type | Description |\n|---|---|---|\n" + g.rows("", options, since)
}

func (g *generator) rows(prefix string, options []ansible.Option, since string) string {
	var out strings.Builder
	for _, option := range g.documented(options) {
		kind, words := option.Type, g.describe(option)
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
			words = append(words, "Default: `"+defaultText(option)+"`.")
		}
		if option.Aliases != nil {
			words = append(words, "Also spelt `"+strings.Join(option.Aliases, "`, `")+"`.")
		}
		field, added := g.fieldOf(option), since
		if field.returned != "" && field.returned != "success" && field.returned != "always" {
			kind += ", " + field.returned
		}
		if field.sample != "" {
			words = append(words, "Sample: `"+field.sample+"`.")
		}
		if isLater(field.added, since) {
			words, added = append(words, "Added in "+field.added+"."), field.added
		}
		fmt.Fprintf(&out, "| `%s%s` | %s | %s |\n", prefix, option.Name, kind, strings.ReplaceAll(strings.Join(words, " "), "|", `\|`))
		out.WriteString(g.rows(prefix+option.Name+".", option.Options, added))
	}
	return out.String()
}

// defaultText leaves text of one line as it is, since a reader would take JSON's escapes for part of the value.
func defaultText(option ansible.Option) string {
	if text, ok := option.Default.(string); ok && !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	value, _ := json.Marshal(option.Default)
	return strings.Trim(string(value), `"`)
}
