package ansible

import (
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Option is one option, as its struct field declares it.
type Option struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Elements string   `json:"elements,omitempty"`
	Aliases  []string `json:"aliases,omitempty"`
	Default  any      `json:"default,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	Env      []string `json:"env,omitempty"`
	Flags    []string `json:"flags,omitempty"`
	Options  []Option `json:"options,omitempty"`
	// DestinationIf is "option=value" for a file option that is then written, and so is not searched for.
	DestinationIf string `json:"destination_if,omitempty"`
	// Deprecated is set for an option that is to be removed, and DeprecatedAliases for those of Aliases that are.
	Deprecated        Removal            `json:"deprecated,omitempty"`
	DeprecatedAliases map[string]Removal `json:"deprecated_aliases,omitempty"`
	// Source is the field whose comment describes the option: package path, type and field.
	Source string `json:"source"`

	index []int
	// kind is the conversion of the whole value, which Type only comes near to.
	kind string
}

// Is reports whether the option's tag has the flag.
func (o Option) Is(flag string) bool { return slices.Contains(o.Flags, flag) }

// isHidden says that neither invocation nor an error may show the value.
func (o Option) isHidden() bool { return o.Is("secret") || o.Is("private") }

// needsUTF8 is false for an option with sub-options, because each of those decides for itself.
func (o Option) needsUTF8() bool { return !o.Is("bytes") && !o.Is("path") && o.Options == nil }

// subOptions are secret or private if the option is, except for those with choices, which the documentation lists.
func (o Option) subOptions() []Option {
	inherited := slices.DeleteFunc([]string{"secret", "private"}, func(flag string) bool { return !o.Is(flag) })
	if len(inherited) == 0 {
		return o.Options
	}
	options := slices.Clone(o.Options)
	for i, option := range options {
		if option.Choices == nil {
			options[i].Flags = slices.Concat(option.Flags, inherited)
		}
	}
	return options
}

func optionsOf(t reflect.Type) []Option {
	var options []Option
	for field := range t.Fields() {
		tag, tagged := field.Tag.Lookup("opt")
		switch {
		case tagged:
			options = append(options, optionOf(t, field, tag))
		case field.Anonymous:
			for _, option := range optionsOf(field.Type) {
				option.index = slices.Concat(field.Index, option.index)
				options = append(options, option)
			}
		}
	}
	return options
}

func optionOf(owner reflect.Type, field reflect.StructField, tag string) Option {
	words := splitTag(tag)
	option := Option{
		Name:          words[0],
		Flags:         words[1:],
		Aliases:       splitTag(field.Tag.Get("aliases")),
		Choices:       splitTag(field.Tag.Get("choices")),
		Env:           splitTag(field.Tag.Get("env")),
		DestinationIf: field.Tag.Get("destinationif"),
		Deprecated:    Removal(field.Tag.Get("deprecated")),
		Source:        sourceOf(owner, field),
		index:         field.Index,
	}
	option.addDeprecatedAliases(field.Tag.Get("deprecatedaliases"))
	t := indirect(field.Type)
	option.kind = option.kindOf(t)
	option.Type = documentedType(option.kind)
	if option.Type == "list" {
		t = indirect(t.Elem())
		option.Elements = documentedType(option.kindOf(t))
	}
	if t.Kind() == reflect.Struct && typeName(t) == "dict" {
		option.Options = optionsOf(t)
	}
	if text, ok := field.Tag.Lookup("default"); ok {
		// A path is expanded on the host that runs the task, and a size reads better with its unit.
		// A bad default stays text, for Check and Bind to refuse.
		option.Default = text
		if value, err := coerce(option.Type, text); err == nil && !slices.Contains([]string{"path", "bytes", "bits"}, option.Type) {
			option.Default = value
		}
	}
	return option
}

// kindOf names the conversion for a value of the option: an Ansible type, "duration" or "mode".
func (o Option) kindOf(t reflect.Type) string {
	switch kind := typeName(t); {
	case t == reflect.TypeFor[time.Duration]():
		return "duration"
	case t == reflect.TypeFor[fs.FileMode]():
		return "mode"
	case t == reflect.TypeFor[Bytes]():
		return "bytes"
	case t == reflect.TypeFor[Bits]():
		return "bits"
	case t == reflect.TypeFor[JSON]():
		return "jsonarg"
	case kind == "str" && o.Is("path"):
		return "path"
	default:
		return kind
	}
}

// documentedType gives the nearest Ansible type to a kind.
func documentedType(kind string) string {
	switch kind {
	case "duration":
		return "str"
	case "mode":
		return "raw"
	}
	return kind
}

func typeName(t reflect.Type) string {
	if implements[Decoder](t) {
		return "raw"
	}
	switch t.Kind() {
	case reflect.String:
		return "str"
	case reflect.Bool:
		return "bool"
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return "int"
	case reflect.Float32, reflect.Float64:
		return "float"
	case reflect.Slice:
		return "list"
	case reflect.Map, reflect.Struct:
		return "dict"
	default:
		return "raw"
	}
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func sourceOf(owner reflect.Type, field reflect.StructField) string {
	name, _, _ := strings.Cut(owner.Name(), "[") // without type arguments
	return owner.PkgPath() + "." + name + "." + field.Name
}

func splitTag(tag string) []string {
	if tag == "" {
		return nil
	}
	return strings.Split(tag, ",")
}
