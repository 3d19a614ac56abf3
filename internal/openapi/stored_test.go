package openapi

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/internal/nested"
)

func parseTree(t *testing.T, text string) tree {
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return nested.Map(fromJSON(value))
}

func TestAsStored(t *testing.T) {
	custom, err := FromCRD(parseTree(t, `properties: {count: {type: integer, default: 1}, text: {type: string}, list: {type: array, items: {type: string}}, open: {type: object}}`))
	require.NoError(t, err)
	builtIn := parseKind(t, "v1", "Thing", true)
	for name, c := range map[string]struct {
		schema                       *Schema
		object, earlier, want, fault string
	}{
		"empty values":               {builtIn, `{data: {}, ports: [], optional: "", replicas: 0}`, "", "{replicas: 0}", ""},
		"a null text":                {builtIn, "{data: {a: null}, replicas: null}", "", `{data: {a: ""}}`, ""},
		"an unknown field":           {builtIn, "{parent: {typo: 1}, free: {any: 1}}", "", "{parent: {}, free: {any: 1}}", `unknown field "parent.typo"`},
		"a wrong type":               {builtIn, "{data: {a: 1}}", "", "", "cannot unmarshal number into field data.a of type string"},
		"the earlier form":           {builtIn, "{replicas: 2, ports: [{name: a}]}", `{replicas: 1, data: {}, ports: [{name: a, new: 1}]}`, `{replicas: 2, data: {}, ports: [{name: a, new: 1}]}`, ""},
		"a removal":                  {builtIn, "{}", "{replicas: 1, data: {a: b}}", "{}", ""},
		"a custom resource's empty":  {custom, `{text: "", list: [], metadata: {labels: {}}}`, "", `{count: 1, text: "", list: [], metadata: {}}`, ""},
		"a custom resource's pruned": {custom, "{count: null, open: {a: 1}}", "", "{count: 1, open: {}}", `unknown field "open.a"`},
		"no schema":                  {nil, "{a: null}", "", "{a: null}", ""},
	} {
		stored, unknown, err := c.schema.AsStored(parseTree(t, c.object), parseTree(t, c.earlier))
		if c.want == "" {
			require.EqualError(t, err, c.fault, name)
			continue
		}
		require.NoError(t, err, name)
		assert.Equal(t, parseTree(t, c.want), stored, name)
		assert.Equal(t, c.fault, unknown, name)
	}
}

func TestPullPolicy(t *testing.T) {
	for image, want := range map[string]string{
		"nginx": "Always", "nginx:latest": "Always", "host:5000/nginx": "Always", "nginx:latest@sha256:0": "Always",
		"nginx:1": "IfNotPresent", "nginx@sha256:0": "IfNotPresent",
	} {
		assert.Equal(t, want, pullPolicy(image), image)
	}
}
