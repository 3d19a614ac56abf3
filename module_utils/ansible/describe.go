package ansible

import (
	"reflect"
	"strings"
)

// Description is all that is declared about a module. A binary prints its table's with --describe,
// for the generator and for the tests that cover every module.
type Description struct {
	Spec
	// Package is the import path of the module.
	Package string   `json:"package"`
	Options []Option `json:"options"`
	// Returns uses the name, types, source and sub-options of Option.
	Returns []Option `json:"returns"`
}

func (m Module) describe() Description {
	return Description{Spec: m.spec, Package: m.options.PkgPath(), Options: optionsOf(m.options), Returns: returnsOf(m.result)}
}

func returnsOf(t reflect.Type) []Option {
	t = indirect(t)
	// Other projects' types have no comments here to document them.
	if t.Kind() != reflect.Struct || !strings.HasPrefix(t.PkgPath(), "kubego/") {
		return nil
	}
	var returns []Option
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			returns = append(returns, returnsOf(field.Type)...)
		}
		if name == "" || name == "-" {
			continue
		}
		inner := indirect(field.Type)
		value := Option{Name: name, Type: typeName(inner), Source: sourceOf(t, field)}
		if value.Type == "list" {
			inner = indirect(inner.Elem())
			value.Elements = typeName(inner)
		}
		value.Options = returnsOf(inner)
		returns = append(returns, value)
	}
	return returns
}
