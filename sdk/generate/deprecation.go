package generate

import (
	"fmt"
	"maps"
	"slices"

	"kubego/module_utils/ansible"
)

// removalKey picks between Ansible's two keys for a removal.
func removalKey(removal ansible.Removal, forVersion, forDate string) string {
	if removal.IsDate() {
		return forDate
	}
	return forVersion
}

func removalText(removal ansible.Removal) string {
	return fmt.Sprintf("is deprecated, and will be removed %s %s.", removalKey(removal, "in version", "in a release after"), removal)
}

// deprecationEntry is the key deprecated of a module's page.
func (g *generator) deprecationEntry(d *ansible.Deprecation) dict {
	words := markup([]string{d.Why, d.Alternative})
	return dict{removalKey(d.Removal, "removed_in", "removed_at_date"): d.Removal, "removed_from_collection": g.FullName(), "why": words[0], "alternative": words[1]}
}

// deprecationNotes go in an option's description, since a module's page has no key for them.
func deprecationNotes(option ansible.Option) (notes []string) {
	if option.Deprecated != "" {
		notes = append(notes, "This option "+removalText(option.Deprecated))
	}
	for _, alias := range slices.Sorted(maps.Keys(option.DeprecatedAliases)) {
		notes = append(notes, fmt.Sprintf("The alias `%s` %s", alias, removalText(option.DeprecatedAliases[alias])))
	}
	return notes
}
