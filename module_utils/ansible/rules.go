package ansible

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Rules are the conditions that span options. They use the options' main names.
type Rules struct {
	MutuallyExclusive [][]string          `json:"mutually_exclusive,omitempty"`
	RequiredTogether  [][]string          `json:"required_together,omitempty"`
	RequiredOneOf     [][]string          `json:"required_one_of,omitempty"`
	RequiredIf        []RequiredIf        `json:"required_if,omitempty"`
	RequiredBy        map[string][]string `json:"required_by,omitempty"`
}

// RequiredIf requires some options when another has a certain value.
type RequiredIf struct {
	Option   string   `json:"option"`
	Value    string   `json:"value"`
	Requires []string `json:"requires"`
}

// check words its errors as Ansible's own modules do, since playbooks match on them.
// As there, a default satisfies a requirement but excludes nothing.
func (r Rules) check(given map[string]bool, values map[string]any) error {
	missing := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return values[name] != nil })
	}
	for _, names := range r.MutuallyExclusive {
		if len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !given[name] })) > 1 {
			return fmt.Errorf("parameters are mutually exclusive: %s", strings.Join(names, "|"))
		}
	}
	for _, names := range r.RequiredTogether {
		if n := len(missing(names)); n > 0 && n < len(names) {
			return fmt.Errorf("parameters are required together: %s", strings.Join(names, ", "))
		}
	}
	for _, names := range r.RequiredOneOf {
		if len(missing(names)) == len(names) {
			return fmt.Errorf("one of the following is required: %s", strings.Join(names, ", "))
		}
	}
	for _, rule := range r.RequiredIf {
		if lack := missing(rule.Requires); len(lack) > 0 && fmt.Sprint(values[rule.Option]) == rule.Value {
			return fmt.Errorf("%s is %s but all of the following are missing: %s", rule.Option, rule.Value, strings.Join(lack, ", "))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.RequiredBy)) {
		if lack := missing(r.RequiredBy[name]); len(lack) > 0 && values[name] != nil {
			return fmt.Errorf("missing parameter(s) required by '%s': %s", name, strings.Join(lack, ", "))
		}
	}
	return nil
}
