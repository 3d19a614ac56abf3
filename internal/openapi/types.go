package openapi

import (
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"kubego/internal/nested"
)

// TypesAt returns the JSON types that a field takes, such as "string" and "integer". The path has
// an index for each list. A free-form or unknown field has none, as has any field of a nil Schema.
func (s *Schema) TypesAt(path []string) []string {
	if s == nil {
		return nil
	}
	field := s.root
	for _, key := range path {
		if field = s.child(field, key); field == nil {
			return nil
		}
	}
	return typesOf(field)
}

func typesOf(field *spec.Schema) []string {
	if intOrString, _ := field.Extensions.GetBool("x-kubernetes-int-or-string"); intOrString {
		return []string{"integer", "string"}
	}
	types := slices.Clone(field.Type)
	for _, choice := range slices.Concat(field.OneOf, field.AnyOf) {
		types = append(types, choice.Type...)
	}
	return types
}

// DropUnsetNulls removes each null from a field that has a type and is not nullable, where it can
// only mean "unset". A nil Schema removes none.
func (s *Schema) DropUnsetNulls(object map[string]any) {
	if s != nil {
		s.dropUnsetNulls(s.root, object)
	}
}

func (s *Schema) dropUnsetNulls(schema *spec.Schema, value any) {
	if schema == nil {
		return
	}
	for _, item := range nested.Maps(value) {
		s.dropUnsetNulls(s.child(schema, ""), item)
	}
	fields := nested.Map(value)
	for key, inner := range fields {
		field := s.child(schema, key)
		if inner == nil && field != nil && !field.Nullable && typesOf(field) != nil {
			delete(fields, key)
		}
		s.dropUnsetNulls(field, inner)
	}
}

func (s *Schema) child(parent *spec.Schema, key string) *spec.Schema {
	if property, declared := parent.Properties[key]; declared {
		return s.resolve(&property)
	}
	if parent.Items != nil {
		return s.resolve(parent.Items.Schema)
	}
	if parent.AdditionalProperties != nil {
		return s.resolve(parent.AdditionalProperties.Schema)
	}
	return nil
}

// resolve follows a reference, which the server wraps in allOf when the field has a description.
func (s *Schema) resolve(field *spec.Schema) *spec.Schema {
	if field == nil {
		return nil
	}
	if name := componentOf(field); name != "" {
		return s.components[name]
	}
	return field
}

func componentOf(field *spec.Schema) string {
	target := field.Ref.String()
	if len(field.AllOf) == 1 {
		target = field.AllOf[0].Ref.String()
	}
	return strings.TrimPrefix(target, referencePrefix)
}
