package openapi

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
)

// FieldManager returns the server's code for a server-side apply and for managedFields. For a nil Schema it takes every list whole.
func (s *Schema) FieldManager(kind schema.GroupVersionKind, subresource string) (*managedfields.FieldManager, error) {
	converter := managedfields.NewDeducedTypeConverter()
	if s != nil {
		s.convertOnce.Do(func() { s.converter, s.convertErr = managedfields.NewTypeConverter(s.components, false) })
		if s.convertErr != nil {
			return nil, s.convertErr
		}
		converter = s.converter
	}
	return managedfields.NewDefaultFieldManager(converter, oneVersion{}, oneVersion{}, oneVersion{}, kind, kind.GroupVersion(), subresource, nil)
}

// oneVersion is a scheme that takes all versions of a kind for alike, and has no defaults.
type oneVersion struct{}

func (oneVersion) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (oneVersion) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

func (oneVersion) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	return label, value, nil
}

func (oneVersion) Default(runtime.Object) {}

func (oneVersion) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(kind)
	return empty, nil
}
