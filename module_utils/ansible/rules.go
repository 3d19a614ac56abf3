package ansible

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// Rules are the conditions that span options. They use the options' main names, and "parent.child" for a
// sub-option. A rule about sub-options holds within their parent if that is set, and within each item of a list.
type Rules struct {
	MutuallyExclusive [][]string   `json:"mutually_exclusive,omitempty"`
	RequiredTogether  [][]string   `json:"required_together,omitempty"`
	RequiredOneOf     [][]string   `json:"required_one_of,omitempty"`
	RequiredIf        []RequiredIf `json:"required_if,omitempty"`
	// RequiredOneOfIf is RequiredIf where any one of Requires is enough.
	RequiredOneOfIf []RequiredIf        `json:"required_one_of_if,omitempty"`
	RequiredBy      map[string][]string `json:"required_by,omitempty"`
}

// RequiredIf requires some options when another has a certain value.
type RequiredIf struct {
	Option string `json:"option"`
	// Value is written as a default is.
	Value    string   `json:"value"`
	Requires []string `json:"requires"`
}

// check words its errors as Ansible's own modules do, since playbooks match on them.
// As there, a default satisfies a requirement but excludes nothing.
func (r Rules) check(options boundStruct) error {
	for _, names := range r.MutuallyExclusive {
		parent, _ := splitParent(names)
		// The sub-options of an omitted struct may come from variables.
		for _, b := range options.under(parent, true) {
			if clashes := r.clashes(parent, b); clashes != nil {
				return fmt.Errorf("parameters are mutually exclusive: %s%s", strings.Join(clashes, ", "), foundIn(parent))
			}
		}
	}
	for _, rule := range r.requirements() {
		parent, names := splitParent(rule.names)
		for _, b := range options.under(parent, false) {
			if complaint := rule.test(b, names); complaint != "" {
				return fmt.Errorf("%s%s", complaint, foundIn(parent))
			}
		}
	}
	return nil
}

// clashes returns the groups of that parent of which b was given several options.
func (r Rules) clashes(parent string, b boundStruct) (groups []string) {
	for _, group := range r.MutuallyExclusive {
		if own, names := splitParent(group); own == parent && len(slices.DeleteFunc(slices.Clone(names), b.lacks)) > 1 {
			groups = append(groups, strings.Join(names, "|"))
		}
	}
	return groups
}

// lacks reports that an option was not given, nor a sub-option in any item of its list.
func (b boundStruct) lacks(name string) bool {
	parent, own := splitParent([]string{name})
	return !slices.ContainsFunc(b.under(parent, true), func(inner boundStruct) bool { return inner.option(own[0]).given })
}

// requirement is one rule. Its test gets the names less their common parent, and returns the complaint or "".
type requirement struct {
	names []string
	test  func(b boundStruct, names []string) string
}

func (r Rules) requirements() (all []requirement) {
	for _, names := range r.RequiredTogether {
		all = append(all, requirement{names, requiredTogether})
	}
	for _, names := range r.RequiredOneOf {
		all = append(all, requirement{names, requiredOneOf})
	}
	for _, condition := range r.RequiredIf {
		all = append(all, condition.needing("all"))
	}
	for _, condition := range r.RequiredOneOfIf {
		all = append(all, condition.needing("any"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.RequiredBy)) {
		all = append(all, requirement{append([]string{name}, r.RequiredBy[name]...), requiredBy})
	}
	return all
}

func requiredTogether(b boundStruct, names []string) string {
	if n := len(b.unset(names)); n > 0 && n < len(names) {
		return "parameters are required together: " + strings.Join(names, ", ")
	}
	return ""
}

func requiredOneOf(b boundStruct, names []string) string {
	if len(b.unset(names)) == len(names) {
		return "one of the following is required: " + strings.Join(names, ", ")
	}
	return ""
}

func requiredBy(b boundStruct, names []string) string {
	if lack := b.unset(names[1:]); len(lack) > 0 && b.option(names[0]).isSet() {
		return fmt.Sprintf("missing parameter(s) required by '%s': %s", names[0], strings.Join(lack, ", "))
	}
	return ""
}

// needing takes "all" or "any", for how many of Requires must be set.
func (r RequiredIf) needing(needed string) requirement {
	return requirement{append([]string{r.Option}, r.Requires...), func(b boundStruct, names []string) string {
		trigger, lack := b.option(names[0]), b.unset(names[1:])
		if len(lack) == 0 || needed == "any" && len(lack) < len(r.Requires) || !trigger.equals(r.Value) {
			return ""
		}
		value := r.Value
		if trigger.isHidden() {
			value = Stars
		}
		return fmt.Sprintf("%s is %s but %s of the following are missing: %s", names[0], value, needed, strings.Join(lack, ", "))
	}}
}

func (o boundOption) equals(text string) bool {
	if !o.isSet() {
		return false
	}
	have := fmt.Sprint(o.value)
	want, err := o.read(text)
	return have == text || err == nil && have == want
}

// read returns a rule's value as the option's own is printed, so that 60 equals 1m for a duration.
func (o Option) read(text string) (string, error) {
	value, err := coerce(o.kind, text)
	if err == nil {
		value, err = choose(o.Name, o, o.kind, value)
	}
	if mode, ok := value.(fs.FileMode); ok {
		value = modeText(mode)
	}
	return fmt.Sprint(value), err
}

func (b boundStruct) unset(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return b.option(name).isSet() })
}

// splitParent returns the longest prefix such as "parent.child." that all names have, and the names without it.
func splitParent(names []string) (parent string, below []string) {
	if len(names) > 0 {
		parent = names[0]
	}
	for {
		parent = parent[:strings.LastIndex(strings.TrimSuffix(parent, "."), ".")+1]
		if !slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, parent) }) {
			break
		}
	}
	for _, name := range names {
		below = append(below, name[len(parent):])
	}
	return parent, below
}
