package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/helm/internal/manifests"
)

func TestSpecsDifferOnlyInWhatTheServerStores(t *testing.T) {
	const crd = `{kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {properties: {a: {default: {x: 1, z: 2}}, b: {maximum: 1}}}}}]}}`
	for _, c := range []struct {
		old, new string
		differs  bool
	}{
		{"plural: widgets", "plural: widgets, singular: widget, listKind: WidgetList, shortNames: []", false},
		{"group:", "preserveUnknownFields: false, conversion: {strategy: Webhook}, group:", false},
		{"maximum: 1", "maximum: 1.0, nullable: false, description: ''", false},
		{"x: 1, z: 2", "z: 2, x: 1", false},
		{"maximum: 1", "maximum: 1, minimum: 0", true},
		{", b: {maximum: 1}", "", true},
		{"served: true", "served: false", true},
		{"plural: widgets", "plural: widgets, shortNames: [wg]", true},
	} {
		pair, err := manifests.Parse("---\n" + crd + "\n---\n" + strings.Replace(crd, c.old, c.new, 1))
		require.NoError(t, err)
		assert.Equal(t, c.differs, specsDiffer(pair[0], pair[1]), "%s to %s", c.old, c.new)
	}
}
