package ansible

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var (
	knownFlags = []string{"required", "secret", "notsecret", "private", "bytes", "path", "file", "vault", "keyed", "fallback", "template", "inherits"}
	// longTags leaves out opt and env, which any short tag of another package is near to.
	longTags = []string{"aliases", "default", "choices", "destinationif", "deprecated", "deprecatedaliases"}
	// encodingTags let an option's field be sent on as it is.
	encodingTags = []string{"json", "yaml", "xml", "toml"}
	validName    = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	tagPattern   = regexp.MustCompile(`([^\s:"]+):"(?:[^"\\]|\\.)*"`)
)

// Check returns every fault in how the module is declared: an unknown flag or tag, a type that cannot be bound,
// a bad default, a name used twice, a rule about no option, a password that is not secret. The generator and
// package ansibletest call it. A task does not, so it costs a play nothing.
func (m Module) Check() error {
	if m.options == nil {
		return errors.New("the module is empty: make it with ansible.Define")
	}
	c := &checker{module: m.spec.Name, isPlugin: m.lenient}
	if !validName.MatchString(m.spec.Name) {
		c.fault("Spec.Name", "%q is not a module's name", m.spec.Name)
	}
	if !m.lenient { // a plugin may return any value
		c.checkResult(m.result)
	}
	if d := m.spec.Deprecated; d != nil {
		c.checkRemoval("Spec.Deprecated", d.Removal)
		if d.Why == "" || d.Alternative == "" {
			c.fault("Spec.Deprecated", "it needs Why and Alternative, which ansible-doc shows")
		}
	}
	if m.options.Kind() != reflect.Struct {
		c.fault("the options", "%s is not a struct", m.options)
	} else if c.checkStruct(m.options, nil); !c.unbindable {
		options := optionsOf(m.options)
		c.checkOptions("", m.options, options, false)
		c.checkRules(m.spec.Rules, options)
	}
	return errors.Join(c.faults...)
}

type checker struct {
	module string
	faults []error
	// isPlugin says that Python of its own finds the files.
	isPlugin bool
	// unbindable says that the struct cannot even be read as options.
	unbindable bool
}

func (c *checker) fault(where, format string, args ...any) {
	c.faults = append(c.faults, fmt.Errorf("module %s: %s: %s", c.module, where, fmt.Sprintf(format, args...)))
}

// checkStruct checks the fields' types and the form of their tags. Outer has the types that hold this one.
func (c *checker) checkStruct(t reflect.Type, outer []reflect.Type) {
	outer = append(outer, t)
	for field := range t.Fields() {
		where := "field " + strings.TrimPrefix(t.Name()+"."+field.Name, ".")
		tag, tagged := field.Tag.Lookup("opt")
		c.checkTags(where, field.Tag, tagged)
		reason := ""
		switch {
		case tagged && tag == "":
			reason = "its opt tag needs a name"
		case tagged && !field.IsExported():
			reason = "it must be exported"
		case tagged:
			reason = c.checkType(field.Type, outer, true)
		case field.Anonymous && field.Type.Kind() != reflect.Struct:
			reason = "only a struct can be embedded, and not by a pointer"
		case field.Anonymous:
			c.checkStruct(field.Type, outer)
		}
		if reason != "" {
			c.unbindable = true
			c.fault(where, "%s", reason)
		}
	}
}

func (c *checker) checkTags(where string, tag reflect.StructTag, isOption bool) {
	if strings.TrimSpace(tagPattern.ReplaceAllString(string(tag), "")) != "" {
		c.fault(where, "its tag is not a list of key:\"value\"")
		return
	}
	for _, match := range tagPattern.FindAllStringSubmatch(string(tag), -1) {
		switch key, near := match[1], Nearest(match[1], longTags); {
		case slices.Contains(knownFlags, key):
			c.fault(where, "%s is a flag: write opt:\"name,%s\"", key, key)
		case near != "" && near != key:
			c.fault(where, "unknown tag %q. Did you mean %q?", key, near)
		case !isOption && (near == key || key == "env"):
			c.fault(where, "its %s tag does nothing without an opt tag", key)
		case key == "deprecated" && tag.Get(key) == "":
			c.checkRemoval(where, "")
		case isOption && near != key && key != "opt" && key != "env" && !slices.Contains(encodingTags, key):
			c.fault(where, "unknown tag %q. The tags are: opt, env, %s", key, strings.Join(slices.Concat(longTags, encodingTags), ", "))
		}
	}
}

// checkType returns why no value can be stored in t, or "". Ansible documents sub-options only for
// an option and for the elements of its list, so a struct may be nowhere else.
func (c *checker) checkType(t reflect.Type, outer []reflect.Type, mayBeStruct bool) string {
	t = indirect(t)
	switch kind := typeName(t); {
	case implements[Decoder](t), t.Kind() == reflect.Interface && t.NumMethod() == 0:
		return ""
	case slices.Contains(outer, t):
		return fmt.Sprintf("%s holds itself: use any, or implement ansible.Decoder", t)
	case isBytes(t):
		return fmt.Sprintf("%s cannot be bound: use a string with the flag bytes", t)
	case kind == "list":
		return c.checkType(t.Elem(), append(outer, t), mayBeStruct && indirect(t.Elem()).Kind() == reflect.Struct)
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		return c.checkType(t.Elem(), append(outer, t), false)
	case t.Kind() == reflect.Struct && !mayBeStruct:
		return fmt.Sprintf("%s cannot be bound in a map or an inner list: use a list of it", t)
	case t.Kind() == reflect.Struct:
		if c.checkStruct(t, outer); !c.unbindable && optionsOf(t) == nil {
			return fmt.Sprintf("%s has no field with an opt tag: tag its fields, or implement ansible.Decoder", t)
		}
		return ""
	case kind == "raw", t.Kind() == reflect.Map:
		return fmt.Sprintf("%s cannot be bound: use another type, or implement ansible.Decoder", t)
	}
	return ""
}

// checkOptions takes inherited for the sub-options of a module's list that has the flag inherits.
func (c *checker) checkOptions(prefix string, owner reflect.Type, options []Option, inherited bool) {
	seen := map[string]bool{}
	for _, option := range options {
		where := "option " + prefix + option.Name
		for _, name := range spellings([]Option{option}) {
			if !validName.MatchString(name) {
				c.fault(where, "%q is not an option's name", name)
			} else if seen[name] {
				c.fault(where, "the name %s is used twice", name)
			}
			seen[name] = true
		}
		t := owner.FieldByIndex(option.index).Type
		c.checkFlags(where, option, innermost(t))
		c.checkChoices(where, option, innermost(t))
		c.checkSecrecy(where, option, innermost(t))
		c.checkDeprecations(where, option)
		c.checkDefault(where, option, t)
		if option.Is("inherits") && (prefix != "" || option.Type != "list" || option.Options == nil) {
			c.fault(where, "the flag inherits is for a module's own list of structs")
		}
		if prefix != "" && !c.isPlugin && !(inherited && option.Is("fallback")) && slices.ContainsFunc([]string{"file", "vault", "template"}, option.Is) {
			c.fault(where, "the controller finds no file for a sub-option: drop the flag, or make it an option of the module")
		}
		if other, _, cut := strings.Cut(option.DestinationIf, "="); option.DestinationIf != "" && (!cut || findOption(options, other) == nil) {
			c.fault(where, "destinationif must be another option's name, = and a value")
		}
		if option.Options != nil {
			c.checkOptions(prefix+option.Name+".", innermost(t), option.subOptions(), option.Is("inherits"))
		}
	}
}

// innermost is the type of the elements of a list or a map, at any depth, or else t itself.
func innermost(t reflect.Type) reflect.Type {
	if t = indirect(t); typeName(t) != "raw" && (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) {
		return innermost(t.Elem())
	}
	return t
}

func (c *checker) checkFlags(where string, option Option, element reflect.Type) {
	holdsText := typeName(element) == "str" || typeName(element) == "raw"
	for _, flag := range option.Flags {
		switch near := Nearest(flag, knownFlags); {
		case near == "":
			c.fault(where, "unknown flag %q. The flags are: %s", flag, strings.Join(knownFlags, ", "))
		case near != flag:
			c.fault(where, "unknown flag %q. Did you mean %q?", flag, near)
		case !holdsText && (flag == "path" || flag == "file" || flag == "vault"):
			c.fault(where, "the flag %s is for strings, not for %s", flag, element)
		}
	}
}

func (c *checker) checkChoices(where string, option Option, element reflect.Type) {
	kind := option.kindOf(element)
	if option.Choices != nil && !slices.Contains([]string{"str", "path", "raw", "int", "float"}, kind) {
		c.fault(where, "choices are for strings and numbers, not for %s", element)
		return
	}
	for _, choice := range option.Choices {
		if value, err := coerce(kind, choice); err != nil || overflows(reflect.Zero(element), value) {
			c.fault(where, "the choice %q does not fit %s", choice, element)
		}
	}
}

func (c *checker) checkDeprecations(where string, option Option) {
	if c.isPlugin && (option.Deprecated != "" || option.DeprecatedAliases != nil) {
		c.fault(where, "only a module gives deprecation notices, and a plugin has this option")
	}
	if option.Deprecated != "" {
		c.checkRemoval(where, option.Deprecated)
	}
	for _, alias := range slices.Sorted(maps.Keys(option.DeprecatedAliases)) {
		c.checkRemoval(where+": alias "+alias, option.DeprecatedAliases[alias])
	}
}

func (c *checker) checkRemoval(where string, removal Removal) {
	if !removal.IsDate() && !versionPattern.MatchString(string(removal)) {
		c.fault(where, "what is deprecated needs the version or the date of its removal, such as 2.0.0 or 2031-12-31, and has %q", removal)
	}
}

func (c *checker) checkDefault(where string, option Option, t reflect.Type) {
	if option.Default == nil {
		return
	}
	if option.Is("required") {
		c.fault(where, "it is required, so it cannot have a default")
	}
	if _, err := NewTask(c.module).bindValue(option.Name, option, option.Default, reflect.New(t).Elem()); err != nil {
		c.fault(where, "bad default: %v", err)
	}
}

func (c *checker) checkRules(rules Rules, options []Option) {
	names := slices.Concat(rules.MutuallyExclusive...)
	for _, rule := range rules.requirements() {
		names = append(names, rule.names...)
		if _, below := splitParent(rule.names); strings.Contains(strings.Join(below, ""), ".") {
			c.fault("Spec.Rules", "%s have different parents, which only MutuallyExclusive allows", strings.Join(rule.names, ", "))
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if findOption(options, name) == nil {
			c.fault("Spec.Rules", "%s is not the main name of an option", name)
		}
	}
	for _, rule := range slices.Concat(rules.RequiredIf, rules.RequiredOneOfIf) {
		if option := findOption(options, rule.Option); option != nil {
			if _, err := option.read(rule.Value); err != nil {
				c.fault("Spec.Rules", "%s can never be %q: %v", rule.Option, rule.Value, err)
			}
		}
	}
}

func (c *checker) checkResult(t reflect.Type) {
	if kind := indirect(t).Kind(); kind != reflect.Struct && kind != reflect.Map && kind != reflect.Interface {
		c.fault("the result", "%s is not a struct or a map", t)
	}
	for _, value := range returnsOf(t) {
		if value.Name == "ansible_facts" && value.Type != "dict" && value.Type != "raw" {
			c.fault("the result", "its facts must be a struct or a map")
		}
	}
}

// findOption takes "parent.child" for a sub-option, and returns nil if there is none.
func findOption(options []Option, name string) *Option {
	name, rest, nested := strings.Cut(name, ".")
	i := slices.IndexFunc(options, func(option Option) bool { return option.Name == name })
	switch {
	case i < 0:
		return nil
	case nested:
		return findOption(options[i].Options, rest)
	}
	return &options[i]
}
