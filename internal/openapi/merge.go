package openapi

import (
	"reflect"

	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// PatchMeta says how the kind's lists merge. It is nil for a kind that takes no strategic merge
// patch, and for a nil Schema.
func (s *Schema) PatchMeta() strategicpatch.LookupPatchMeta {
	if s == nil || !s.strategic {
		return nil
	}
	return lenientMeta{strategicpatch.PatchMetaFromOpenAPIV3{Schema: s.root, SchemaList: s.components}}
}

// PatchMetaOf is PatchMeta for a caller that has a kind's Go type.
func PatchMetaOf(typed any) strategicpatch.LookupPatchMeta {
	return lenientMeta{strategicpatch.PatchMetaFromStruct{T: reflect.TypeOf(typed).Elem()}}
}

// lenientMeta takes a field that the schema lacks, such as one inside free-form JSON, as having no
// merge key. The library would give up there.
type lenientMeta struct {
	known strategicpatch.LookupPatchMeta
}

func (m lenientMeta) Name() string { return "" }

func (m lenientMeta) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return m.lookUp(strategicpatch.LookupPatchMeta.LookupPatchMetadataForStruct, key)
}

func (m lenientMeta) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return m.lookUp(strategicpatch.LookupPatchMeta.LookupPatchMetadataForSlice, key)
}

type lookUpFunc = func(strategicpatch.LookupPatchMeta, string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error)

func (m lenientMeta) lookUp(find lookUpFunc, key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if m.known != nil {
		if inner, meta, err := find(m.known, key); err == nil {
			return lenientMeta{inner}, meta, nil
		}
	}
	return lenientMeta{}, strategicpatch.PatchMeta{}, nil
}
