package openapi

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"
)

// served has the forms that the server's document uses.
const served = `
components:
  schemas:
    Thing:
      x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Thing}]
      properties:
        replicas: {type: integer}
        optional: {type: string, nullable: true}
        data: {type: object, additionalProperties: {type: string}}
        free: {type: object, x-kubernetes-preserve-unknown-fields: true}
        size: {allOf: [{$ref: "#/components/schemas/Quantity"}]}
        parent: {$ref: "#/components/schemas/Thing"}
        ports:
          type: array
          items: {allOf: [{$ref: "#/components/schemas/Port"}]}
          x-kubernetes-patch-merge-key: name
          x-kubernetes-patch-strategy: merge
    Port: {type: object, properties: {name: {type: string}, target: {x-kubernetes-int-or-string: true}}}
    Quantity: {oneOf: [{type: string}, {type: number}]}
    ThingList:
      x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: ThingList}]
      description: Thing
`

func parseKind(t *testing.T, version, kind string, strategic bool) *Schema {
	data, err := yaml.YAMLToJSON([]byte(served))
	require.NoError(t, err)
	fetched := document{strategic: strategic}
	require.NoError(t, json.Unmarshal(data, &fetched))
	schema, err := fetched.parse(runtimeschema.GroupVersionKind{Group: "example.com", Version: version, Kind: kind})
	require.NoError(t, err)
	return schema
}

func TestOnlyTheKindsOwnSchemasAreParsed(t *testing.T) {
	assert.Len(t, parseKind(t, "v1", "Thing", true).components, 3)
	assert.Len(t, parseKind(t, "v1", "ThingList", true).components, 1)
	assert.Nil(t, parseKind(t, "v2", "Thing", true))
	assert.Nil(t, parseKind(t, "v1", "Port", true))
}

func TestTypesAt(t *testing.T) {
	schema := parseKind(t, "v1", "Thing", true)
	for path, want := range map[string][]string{
		"replicas": {"integer"}, "data.any": {"string"}, "size": {"string", "number"}, "parent.parent.replicas": {"integer"},
		"ports.0.name": {"string"}, "ports.7.target": {"integer", "string"}, "free.any": nil, "unknown.deeper": nil,
	} {
		assert.Equal(t, want, schema.TypesAt(strings.Split(path, ".")), path)
	}
	assert.Nil(t, (*Schema)(nil).TypesAt([]string{"replicas"}))
}

func TestDropUnsetNulls(t *testing.T) {
	var object map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(`{replicas: null, data: {a: null}, ports: [{name: a, target: null}], optional: null, free: {a: null}, unknown: null}`), &object))
	parseKind(t, "v1", "Thing", false).DropUnsetNulls(object)
	got, err := json.Marshal(object)
	require.NoError(t, err)
	assert.YAMLEq(t, `{data: {}, ports: [{name: a}], optional: null, free: {a: null}, unknown: null}`, string(got))
}

func TestFromCRD(t *testing.T) {
	schema, err := FromCRD(map[string]any{"properties": map[string]any{"count": map[string]any{"type": "integer"}}})
	require.NoError(t, err)
	assert.Equal(t, []string{"integer"}, schema.TypesAt([]string{"count"}))
	assert.Nil(t, schema.PatchMeta())
}

func TestPatchMetaMergesKnownListsAndReplacesOthers(t *testing.T) {
	merged, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(
		[]byte(`{"ports": [{"name": "a"}], "free": {"deep": {"ports": [{"name": "a"}]}}}`),
		[]byte(`{"ports": [{"name": "b"}], "free": {"deep": {"ports": [{"name": "b"}]}}}`),
		parseKind(t, "v1", "Thing", true).PatchMeta())
	require.NoError(t, err)
	assert.JSONEq(t, `{"ports": [{"name": "b"}, {"name": "a"}], "free": {"deep": {"ports": [{"name": "b"}]}}}`, string(merged))
}

func TestKindThatTakesNoStrategicPatchHasNoPatchMeta(t *testing.T) {
	assert.Nil(t, parseKind(t, "v1", "Thing", false).PatchMeta())
	assert.Nil(t, (*Schema)(nil).PatchMeta())
}
