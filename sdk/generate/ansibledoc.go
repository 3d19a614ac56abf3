package generate

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
)

// Editors, ansible-console and Galaxy read a module's documentation only from NAME.py.
const pageHead = `# %s
# The documentation of %s. The module is written in Go, and this file is never run.
`

// ansibleDoc returns a module's page as Python.
func (g *generator) ansibleDoc(m module) string {
	page := fmt.Sprintf(pageHead, Notice, g.FullName()+"."+m.Name)
	for _, part := range [][2]string{
		{"DOCUMENTATION", plainYAML(g.documentation(m))},
		{"EXAMPLES", m.examples},
		{"RETURN", plainYAML(g.returnEntries(m))},
	} {
		literal, ok := rawString(part[1])
		if !ok {
			g.fail(fmt.Errorf(`the %s of %s holds both """ and ''', and a string in Python can hold only one of them`, part[0], m.Name))
		}
		page += "\n" + part[0] + " = " + literal + "\n"
	}
	return page
}

// rawString escapes nothing, because the language server takes the text between the quotes as it stands.
func rawString(text string) (string, bool) {
	for _, quotes := range []string{`"""`, "'''"} {
		if !strings.Contains(text, quotes) {
			return "r" + quotes + "\n" + text + quotes, true
		}
	}
	return "", false
}

func (g *generator) documentation(m module) dict {
	support := map[bool]string{true: "full", false: "none"}
	documentation := dict{
		"module":            m.Name,
		"short_description": strings.ReplaceAll(m.summary, "`", ""),
		"description":       markup(m.paragraphs),
		"author":            credits(g.Authors),
		"options":           g.entries(m.Options, "suboptions", m.added),
		"attributes": dict{
			"check_mode": dict{"description": "Predicts C(changed) and writes nothing.", "support": support[!m.SkipInCheckMode]},
			"diff_mode":  dict{"description": "Shows what changed, or would.", "support": support[m.Diff]},
		},
	}
	if m.added != "" {
		documentation["version_added"] = m.added
	}
	if m.Deprecated != nil {
		documentation["deprecated"] = g.deprecationEntry(m.Deprecated)
	}
	if notes := g.notes(m); notes != nil {
		documentation["notes"] = markup(notes)
	}
	return documentation
}

var hasAccount = regexp.MustCompile(`\(@[\w-]+\)|!UNKNOWN`)

// credits spells authors as validate-modules demands: each with a GitHub account, or with its mark for having none.
func credits(authors []string) []string {
	lines := make([]string, len(authors))
	for i, author := range authors {
		if lines[i] = author; !hasAccount.MatchString(author) {
			lines[i] += " (!UNKNOWN)"
		}
	}
	return lines
}

// returnEntries says when each key is returned, which Ansible demands of the outermost ones.
func (g *generator) returnEntries(m module) dict {
	all := g.entries(m.Returns, "contains", m.added)
	for _, key := range m.Returns {
		if entry, ok := all[key.Name].(dict); ok && entry["returned"] == nil {
			entry["returned"] = "success"
			if g.fieldOf(key).omitsEmpty {
				entry["returned"] = "when it has a value"
			}
		}
	}
	return all
}

// entries documents options or return values. What holds them was added in the version since.
func (g *generator) entries(options []ansible.Option, childKey, since string) dict {
	all := dict{}
	for _, option := range g.documented(options) {
		entry, field, added := dict{"description": markup(g.describe(option)), "type": option.Type}, g.fieldOf(option), since
		if option.Elements != "" {
			entry["elements"] = option.Elements
		}
		if option.Aliases != nil {
			entry["aliases"] = option.Aliases
		}
		if option.Choices != nil {
			entry["choices"] = typedChoices(option)
		}
		if option.Default != nil {
			entry["default"] = option.Default
		}
		if option.Is("required") {
			entry["required"] = true
		}
		if isLater(field.added, since) {
			entry["version_added"], added = field.added, field.added
		}
		if childKey == "contains" && field.returned != "" {
			entry["returned"] = markup([]string{field.returned})[0]
		}
		if childKey == "contains" && field.sample != "" {
			entry["sample"] = g.sample(option)
		}
		if children := g.entries(option.Options, childKey, added); len(children) > 0 {
			entry[childKey] = children
		}
		all[option.Name] = entry
	}
	return all
}

// typedChoices gives numbers as such, since a tool compares them with a task's values.
func typedChoices(option ansible.Option) (choices []any) {
	kind := cmp.Or(option.Elements, option.Type)
	for _, choice := range option.Choices {
		if number, err := strconv.ParseFloat(choice, 64); err == nil && (kind == "int" || kind == "float") {
			choices = append(choices, number)
		} else {
			choices = append(choices, choice)
		}
	}
	return choices
}

// markSecrets adds the key by which ansible-core 2.22 knows a plugin's credentials. It allows that on text only.
func markSecrets(entries dict, options []ansible.Option) dict {
	for _, option := range options {
		entry, _ := entries[option.Name].(dict)
		if entry != nil && option.Is("secret") && option.Type == "str" {
			entry["secret"] = true
		}
		if children, ok := entry["suboptions"].(dict); ok {
			markSecrets(children, option.Options)
		}
	}
	return entries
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
