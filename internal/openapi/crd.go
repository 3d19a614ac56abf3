package openapi

import (
	"encoding/json"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"kubego/internal/nested"
)

// commonFields are those of every object, which a CRD need not declare.
const commonFields = `{
	"apiVersion": {"type": "string"},
	"kind": {"type": "string"},
	"metadata": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {
		"name": {"type": "string"},
		"labels": {"type": "object", "additionalProperties": {"type": "string"}},
		"annotations": {"type": "object", "additionalProperties": {"type": "string"}},
		"finalizers": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
		"ownerReferences": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"], "items": {
			"type": "object", "x-kubernetes-map-type": "atomic", "x-kubernetes-preserve-unknown-fields": true, "properties": {"uid": {"type": "string"}}
		}}
	}}
}`

// FromCRD reads a CRD's openAPIV3Schema, for a kind that the server does not have yet.
func FromCRD(openAPIV3Schema any) (*Schema, error) {
	data, err := json.Marshal(openAPIV3Schema)
	if err != nil {
		return nil, err
	}
	described := &Schema{root: &spec.Schema{}, name: "custom"}
	described.components = map[string]*spec.Schema{described.name: described.root}
	if err := json.Unmarshal(data, described.root); err != nil {
		return nil, err
	}
	declareCommonFields(described.root, true)
	return described, nil
}

// declareCommonFields adds them to the schema of an object, and to those of the objects that it embeds.
func declareCommonFields(field *spec.Schema, isRoot bool) {
	for key, inner := range field.Properties {
		declareCommonFields(&inner, false)
		field.Properties[key] = inner
	}
	if field.Items != nil && field.Items.Schema != nil {
		declareCommonFields(field.Items.Schema, false)
	}
	if field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil {
		declareCommonFields(field.AdditionalProperties.Schema, false)
	}
	if embeds, _ := field.Extensions.GetBool("x-kubernetes-embedded-resource"); embeds || isRoot {
		_ = json.Unmarshal([]byte(commonFields), &field.Properties) // it is a constant
	}
}

// OfCRD is FromCRD for one version of a whole CRD, which it reads once. It returns nil if that lacks the version.
func (c *Cache) OfCRD(crd []byte, kind schema.GroupVersionKind) (*Schema, error) {
	type key struct {
		text    *byte
		version string
	}
	read, _ := c.declared.LoadOrStore(key{&crd[0], kind.Version}, sync.OnceValues(func() (*Schema, error) {
		var whole map[string]any
		if err := json.Unmarshal(crd, &whole); err != nil {
			return nil, err
		}
		for _, version := range nested.Maps(whole, "spec", "versions") {
			if version["name"] != kind.Version {
				continue
			}
			described, err := FromCRD(nested.Map(version, "schema", "openAPIV3Schema"))
			if err != nil {
				return nil, err
			}
			described.root.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Kind}})
			if nested.Map(version, "subresources", "status") != nil {
				described.withStatus = []string{nested.Get[string](whole, "spec", "names", "plural")}
			}
			return described, nil
		}
		return nil, nil
	}))
	return read.(func() (*Schema, error))()
}
