package ansible

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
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

// describeAll fails if any module is declared wrongly.
func describeAll(modules []Module) (descriptions []Description, err error) {
	for _, module := range modules {
		if fault := module.Check(); fault != nil {
			err = errors.Join(err, fault)
		} else {
			descriptions = append(descriptions, module.describe())
		}
	}
	return descriptions, err
}

// returnsOf describes a result's fields. A type that holds itself, and so is among outer, is described once.
func returnsOf(t reflect.Type, outer ...reflect.Type) []Option {
	t = indirect(t)
	if t.Kind() != reflect.Struct || returnType(t) != "dict" || slices.Contains(outer, t) {
		return nil
	}
	outer = append(outer, t)
	var returns []Option
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			returns = append(returns, returnsOf(field.Type, outer...)...)
		}
		if name == "" || name == "-" {
			continue
		}
		inner := indirect(field.Type)
		value := Option{Name: name, Type: returnType(inner), Source: sourceOf(t, field)}
		if value.Type == "list" {
			inner = indirect(inner.Elem())
			value.Elements = returnType(inner)
		}
		value.Options = returnsOf(inner, outer...)
		returns = append(returns, value)
	}
	return returns
}

// returnType is the Ansible type of what encoding/json writes for t.
func returnType(t reflect.Type) string {
	switch {
	case implements[encoding.TextMarshaler](t):
		return "str"
	case implements[json.Marshaler](t):
		return "raw"
	case isBytes(t):
		return "str"
	}
	return typeName(t)
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}
