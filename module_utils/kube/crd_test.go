package kube

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestReadCRDListsOnlyServedVersions(t *testing.T) {
	object := &Object{}
	require.NoError(t, yaml.Unmarshal([]byte(`{kind: CustomResourceDefinition, spec: {group: example.com, scope: Namespaced,
  names: {kind: Widget, plural: widgets, singular: widget, shortNames: [wg]},
  versions: [{name: v1alpha1, served: false}, {name: v1, served: true, subresources: {scale: {}}, schema: {openAPIV3Schema: {type: object}}}]}}`), &object.Object))
	crd := ReadCRD(object)
	assert.Equal(t, []Resource{{
		Group: "example.com", Version: "v1", Kind: "Widget", Plural: "widgets", Singular: "widget", Namespaced: true,
		ShortNames: []string{"wg"}, Subresources: []string{"scale"},
	}}, crd.Served)
	assert.Equal(t, map[string]any{"example.com/v1": map[string]any{"type": "object"}}, crd.Schemas)

	object.SetKind("ConfigMap")
	assert.Nil(t, ReadCRD(object))
	assert.Nil(t, ReadCRD(nil))
}
