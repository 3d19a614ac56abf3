package generate

import (
	"fmt"
	"strings"
)

// notes puts the rules that span options into words.
func (g *generator) notes(m module) []string {
	quote := func(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
	var notes []string
	for _, names := range m.Rules.MutuallyExclusive {
		notes = append(notes, fmt.Sprintf("Give at most one of %s.", quote(names)))
	}
	for _, names := range m.Rules.RequiredTogether {
		notes = append(notes, fmt.Sprintf("Give all or none of %s.", quote(names)))
	}
	for _, names := range m.Rules.RequiredOneOf {
		notes = append(notes, fmt.Sprintf("Give at least one of %s.", quote(names)))
	}
	for _, rule := range m.Rules.RequiredIf {
		notes = append(notes, fmt.Sprintf("`%s: %s` needs %s.", rule.Option, rule.Value, quote(rule.Requires)))
	}
	for _, option := range m.Options {
		if names := m.Rules.RequiredBy[option.Name]; names != nil {
			notes = append(notes, fmt.Sprintf("`%s` needs %s.", option.Name, quote(names)))
		}
	}
	if m.Group != "" {
		notes = append(notes, fmt.Sprintf("Takes `module_defaults` from `group/%s.%s`.", g.FullName(), m.Group))
	}
	return notes
}
