package openapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"kubego/internal/nested"
)

type tree = map[string]any

// AsStored returns an object as the server would store it: with defaults, with quantities in its spelling, and without empty or unknown
// fields, of which it describes one. Earlier is the stored object that it replaces, or nil. A value of the wrong type is an error.
//
// That is near to what the server does, and is no validation. Where both objects come to the same, earlier's own form is kept,
// so what this misses is no change. A nil Schema changes nothing.
func (s *Schema) AsStored(object, earlier tree) (stored tree, unknown string, err error) {
	stored = runtime.DeepCopyJSON(object)
	if s == nil {
		return stored, "", nil
	}
	w := &walk{Schema: s}
	w.object(stored, earlier)
	if earlier != nil {
		likewise := runtime.DeepCopyJSON(earlier)
		(&walk{Schema: s}).object(likewise, nil)
		stored = nested.Map(keepForm(runtime.DeepCopyJSON(earlier), likewise, stored))
	}
	return stored, w.unknown, w.err
}

// keepForm returns after, with each part of original that has come to the same in before.
func keepForm(original, before, after any) any {
	if reflect.DeepEqual(before, after) {
		return original
	}
	switch changed := after.(type) {
	case tree:
		for key, value := range nested.Map(original) {
			was, is := nested.Map(before)[key], changed[key]
			if was == nil || is != nil {
				changed[key] = keepForm(value, was, is)
			}
		}
	case []any:
		originals, befores := nested.Get[[]any](original), nested.Get[[]any](before)
		for i := range min(len(changed), len(originals), len(befores)) {
			changed[i] = keepForm(originals[i], befores[i], changed[i])
		}
	}
	return after
}

// walk edits one object in place.
type walk struct {
	*Schema
	unknown string
	err     error
}

func (w *walk) object(object, earlier tree) {
	if w.strategic && object["kind"] == "Secret" {
		encodeStringData(object)
	}
	if w.strategic && earlier != nil {
		keepAssigned(object, earlier)
	}
	w.fields(object, w.root, w.name, "")
}

func encodeStringData(secret tree) {
	for key, value := range nested.Map(secret, "stringData") {
		if text, isText := value.(string); isText || value == nil {
			dictionary(secret, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text))
			delete(nested.Map(secret, "stringData"), key)
		}
	}
}

// dictionary returns a field of parent, which it adds if it is missing.
func dictionary(parent tree, field string) tree {
	if nested.Map(parent, field) == nil {
		parent[field] = tree{}
	}
	return nested.Map(parent, field)
}

func (w *walk) fields(value tree, described *spec.Schema, component, at string) {
	typeName := component[strings.LastIndexByte(component, '.')+1:]
	// A Go type has made the field, so the server cannot tell its zero value from none.
	typed := w.strategic || strings.HasPrefix(at, ".metadata")
	for key, inner := range value {
		if field, declared := described.Properties[key]; declared && (inner == nil && !field.Nullable || typed && w.isUnset(typeName, key, inner, &field)) {
			delete(value, key)
		}
	}
	if w.strategic {
		addDefaults(typeName, described.Properties, value, at)
	}
	for key, field := range described.Properties {
		if _, given := value[key]; !given && field.Default != nil && (!typed || !w.isUnset(typeName, key, field.Default, &field)) {
			value[key] = fromJSON(field.Default)
		}
	}
	keepsUnknown, _ := described.Extensions.GetBool(preservesUnknown)
	embeds, _ := described.Extensions.GetBool("x-kubernetes-embedded-resource")
	for key, inner := range value {
		field, declared := described.Properties[key]
		switch more := described.AdditionalProperties; {
		case embeds && (key == "apiVersion" || key == "kind" || key == "metadata"):
		case declared:
			value[key] = w.value(inner, &field, at+"."+key)
		case more != nil && more.Schema != nil && isQuantity(more.Schema):
			// The server rounds only the quantities in a list of resources.
			amount := w.quantity(cmp.Or[any](inner, "0"), at+"."+key)
			amount.RoundUp(resource.Milli)
			value[key] = amount.String()
		case more != nil && more.Schema != nil:
			if inner == nil && typed && more.Schema.Type.Contains("string") {
				inner = ""
			}
			value[key] = w.value(inner, more.Schema, at+"."+key)
		case more == nil && !keepsUnknown && (len(described.Properties) > 0 || !typed):
			w.unknown = fmt.Sprintf("unknown field %q", (at + "." + key)[1:])
			delete(value, key)
		}
	}
}

func (w *walk) value(value any, field *spec.Schema, at string) any {
	// In a CRD, a schema's items and additionalProperties are schemas too, unless they are a list or a boolean.
	if outer, _, found := strings.Cut(componentOf(field), ".JSONSchemaPropsOr"); found && nested.Map(value) != nil {
		field = spec.RefSchema(referencePrefix + outer + ".JSONSchemaProps")
	}
	described := w.resolve(field)
	if described == nil || value == nil {
		return value
	}
	if types, is := typesOf(described), typeOf(value); len(types) > 0 && !slices.Contains(types, is) && (is != "integer" || !slices.Contains(types, "number")) {
		w.err = fmt.Errorf("cannot unmarshal %s into field %s of type %s", strings.NewReplacer("integer", "number", "boolean", "bool").Replace(is), at[1:], strings.Join(types, " or "))
		return value
	}
	if isQuantity(field) {
		return w.quantity(value, at).String()
	}
	switch typed := value.(type) {
	case string:
		// The server decodes base64, which may have line breaks, and encodes it again.
		if w.strategic && described.Format == "byte" {
			return lineBreaks.Replace(typed)
		}
	case tree:
		// The schema of a field that takes any JSON has no type.
		if len(described.Type)+len(described.Properties) > 0 {
			w.fields(typed, described, componentOf(field), at)
		}
	case []any:
		if item := itemOf(described); item != nil {
			for i := range typed {
				typed[i] = w.value(typed[i], item, at)
			}
		}
	}
	return value
}

var lineBreaks = strings.NewReplacer("\r", "", "\n", "")

const preservesUnknown = "x-kubernetes-preserve-unknown-fields"

// itemOf returns the schema of a list's items, or nil. They keep their unknown fields if the list says so.
func itemOf(list *spec.Schema) *spec.Schema {
	if list.Items == nil || list.Items.Schema == nil {
		return nil
	}
	if keepsUnknown, _ := list.Extensions.GetBool(preservesUnknown); !keepsUnknown {
		return list.Items.Schema
	}
	item := *list.Items.Schema
	item.Extensions = nested.With(item.Extensions, true, preservesUnknown)
	return &item
}

func (w *walk) quantity(value any, at string) *resource.Quantity {
	parsed, err := resource.ParseQuantity(fmt.Sprint(value))
	if err != nil {
		w.err = fmt.Errorf("%s: %w", at[1:], err)
	}
	return &parsed
}

func isQuantity(field *spec.Schema) bool { return strings.HasSuffix(componentOf(field), ".Quantity") }

func typeOf(value any) string {
	switch value.(type) {
	case tree:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	}
	return "number"
}

// isUnset reports a value that a Go type stores as it does none.
func (w *walk) isUnset(typeName, key string, value any, field *spec.Schema) bool {
	described := w.resolve(field)
	if described == nil || len(described.Type) == 0 {
		return false
	}
	switch value := value.(type) {
	case string:
		return value == "" && !slices.Contains(optionalScalars, typeName+"."+key)
	case []any:
		return len(value) == 0 && described.Type.Contains("array")
	case tree:
		return len(value) == 0 && described.AdditionalProperties != nil
	}
	return reflect.ValueOf(value).IsZero() && !slices.Contains(optionalScalars, typeName+"."+key) &&
		(slices.Contains(plainScalars, key) || field.Default != nil && reflect.ValueOf(field.Default).IsZero())
}

// fromJSON returns a private copy of a value, in the types that the server's answers have.
func fromJSON(value any) (copied any) {
	data, _ := json.Marshal(value) // it was decoded from JSON
	_ = utiljson.Unmarshal(data, &copied)
	return copied
}
