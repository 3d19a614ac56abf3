package kube

import "kubego/internal/nested"

// CRDs is the kind of a CustomResourceDefinition.
var CRDs = Resource{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions"}

// IsCRD reports whether the resource is CustomResourceDefinition, in any version.
func (r Resource) IsCRD() bool { return r.Is(CRDs.Group, CRDs.Kind) }

// CRD is the kind that a CustomResourceDefinition declares.
type CRD struct {
	// Resource has no version.
	Resource
	// Served is the kind at each version that is served.
	Served []Resource
	// Schemas has the openAPIV3Schema of each of those, by API version.
	Schemas map[string]any
}

// ReadCRD returns nil for an object that is nil, or of another kind.
func ReadCRD(object *Object) *CRD {
	if object == nil || object.GetKind() != CRDs.Kind {
		return nil
	}
	spec := nested.Map(object.Object, "spec")
	text := func(path ...string) string { return nested.Get[string](spec, path...) }
	crd := &CRD{Schemas: map[string]any{}, Resource: Resource{
		Group: text("group"), Kind: text("names", "kind"), Plural: text("names", "plural"), Singular: text("names", "singular"),
		Namespaced: text("scope") == "Namespaced",
	}}
	for _, item := range nested.Get[[]any](spec, "names", "shortNames") {
		if short, ok := item.(string); ok {
			crd.ShortNames = append(crd.ShortNames, short)
		}
	}
	for _, version := range nested.Maps(spec, "versions") {
		if version["served"] != true {
			continue
		}
		served := crd.Resource
		served.Version = nested.Get[string](version, "name")
		for _, subresource := range []string{"scale", "status"} {
			if nested.Map(version, "subresources", subresource) != nil {
				served.Subresources = append(served.Subresources, subresource)
			}
		}
		crd.Served = append(crd.Served, served)
		crd.Schemas[served.APIVersion()] = nested.Map(version, "schema", "openAPIV3Schema")
	}
	return crd
}
