package generate

import (
	"fmt"
	"maps"
	"slices"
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
	for _, rule := range m.Rules.RequiredOneOfIf {
		notes = append(notes, fmt.Sprintf("`%s: %s` needs at least one of %s.", rule.Option, rule.Value, quote(rule.Requires)))
	}
	for _, name := range slices.Sorted(maps.Keys(m.Rules.RequiredBy)) {
		notes = append(notes, fmt.Sprintf("`%s` needs %s.", name, quote(m.Rules.RequiredBy[name])))
	}
	if m.Group != "" {
		notes = append(notes, fmt.Sprintf("Takes `module_defaults` from `group/%s.%s`.", g.FullName(), m.Group))
	}
	return notes
}
