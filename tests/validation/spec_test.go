package validation

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"kubego/module_utils/ansible"
)

type dict = map[string]any

// spec is a set of options with its rules, which both sides can be given.
type spec struct {
	options []*option
	// rules use the options' own names, with no parent.
	rules ansible.Rules
}

type option struct {
	name string
	// kind is Ansible's type: of the elements if isList.
	kind                     string
	isList, required, secret bool
	aliases, choices, env    []string
	fallback                 string
	// sub has the sub-options. With byValue they are a struct in Go, and not a pointer to one.
	sub     *spec
	byValue bool
}

var goTypes = map[string]reflect.Type{
	"str": reflect.TypeFor[string](), "path": reflect.TypeFor[string](), "bool": reflect.TypeFor[bool](), "int": reflect.TypeFor[int64](),
	"float": reflect.TypeFor[float64](), "dict": reflect.TypeFor[dict](), "raw": reflect.TypeFor[any](),
	"bytes": reflect.TypeFor[ansible.Bytes](), "bits": reflect.TypeFor[ansible.Bits](), "jsonarg": reflect.TypeFor[ansible.JSON](),
}

// goType is the struct that a module would declare. As JSON, an option that is unset is null.
func (s *spec) goType() reflect.Type {
	var fields []reflect.StructField
	for _, o := range s.options {
		t := goTypes[o.kind]
		if o.sub != nil {
			t = o.sub.goType()
		}
		if o.isList {
			t = reflect.SliceOf(t)
		} else if !o.byValue {
			t = reflect.PointerTo(t)
		}
		fields = append(fields, reflect.StructField{Name: strings.ToUpper(o.name), Type: t, Tag: o.tag()})
	}
	return reflect.StructOf(fields)
}

func (o *option) tag() reflect.StructTag {
	words := o.name
	for flag, set := range map[string]bool{"required": o.required, "secret": o.secret, "path": o.kind == "path"} {
		if set {
			words += "," + flag
		}
	}
	tag := fmt.Sprintf("json:%q opt:%q aliases:%q choices:%q env:%q", o.name, words, strings.Join(o.aliases, ","), strings.Join(o.choices, ","), strings.Join(o.env, ","))
	if o.fallback != "" {
		tag += fmt.Sprintf(" default:%q", o.fallback)
	}
	return reflect.StructTag(tag)
}

// addGoRules adds the rules of every level, which name a sub-option by its path.
func (s *spec) addGoRules(to *ansible.Rules, prefix string) {
	paths := func(names []string) (out []string) {
		for _, name := range names {
			out = append(out, prefix+name)
		}
		return out
	}
	groups := func(to *[][]string, from [][]string) {
		for _, names := range from {
			*to = append(*to, paths(names))
		}
	}
	conditions := func(to *[]ansible.RequiredIf, from []ansible.RequiredIf) {
		for _, rule := range from {
			*to = append(*to, ansible.RequiredIf{Option: prefix + rule.Option, Value: rule.Value, Requires: paths(rule.Requires)})
		}
	}
	groups(&to.MutuallyExclusive, s.rules.MutuallyExclusive)
	groups(&to.RequiredTogether, s.rules.RequiredTogether)
	groups(&to.RequiredOneOf, s.rules.RequiredOneOf)
	conditions(&to.RequiredIf, s.rules.RequiredIf)
	conditions(&to.RequiredOneOfIf, s.rules.RequiredOneOfIf)
	for name, names := range s.rules.RequiredBy {
		to.RequiredBy[prefix+name] = paths(names)
	}
	for _, o := range s.options {
		if o.sub != nil {
			o.sub.addGoRules(to, prefix+o.name+".")
		}
	}
}

// argumentSpec is what a module in Python would declare.
func (s *spec) argumentSpec() dict {
	options, kinds := dict{}, map[string]string{}
	for _, o := range s.options {
		options[o.name], kinds[o.name] = o.argumentSpec(), o.kind
	}
	var conditions []any
	for oneIsEnough, rules := range map[bool][]ansible.RequiredIf{false: s.rules.RequiredIf, true: s.rules.RequiredOneOfIf} {
		for _, rule := range rules {
			conditions = append(conditions, []any{rule.Option, literal(kinds[rule.Option], rule.Value), rule.Requires, oneIsEnough})
		}
	}
	return dict{
		"options": options, "mutually_exclusive": s.rules.MutuallyExclusive, "required_together": s.rules.RequiredTogether,
		"required_one_of": s.rules.RequiredOneOf, "required_if": conditions, "required_by": s.rules.RequiredBy,
	}
}

func (o *option) argumentSpec() dict {
	entry := dict{}
	if o.sub != nil {
		entry = o.sub.argumentSpec()
		entry["apply_defaults"] = o.byValue
	}
	entry["type"], entry["required"], entry["no_log"], entry["aliases"], entry["env"] = o.kind, o.required, o.secret, o.aliases, o.env
	if o.isList {
		entry["type"], entry["elements"] = "list", o.kind
	}
	if o.fallback != "" {
		entry["default"] = o.fallback
	}
	var choices []any
	for _, choice := range o.choices {
		choices = append(choices, literal(o.kind, choice))
	}
	entry["choices"] = choices
	return entry
}

// literal is the value that Python would have where a tag has text.
func literal(kind, text string) any {
	if kind == "int" || kind == "float" || kind == "bool" {
		return parse(cmp.Or(map[string]string{"yes": "true"}[text], text))
	}
	return text
}
