package openapi

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// builtInTypes has, under one kind, some fields of the Go types that the tables of defaults.go name.
const builtInTypes = `
components:
  schemas:
    Service:
      x-kubernetes-group-version-kind: [{version: v1, kind: Service}]
      properties:
        kind: {type: string}
        csi: {$ref: "#/components/schemas/CSIVolumeSource"}
        mount: {$ref: "#/components/schemas/VolumeMount"}
        option: {$ref: "#/components/schemas/PodDNSConfigOption"}
        claim: {$ref: "#/components/schemas/PersistentVolumeClaimSpec"}
        volume: {$ref: "#/components/schemas/PersistentVolumeSpec"}
        scratch: {$ref: "#/components/schemas/Volume"}
        scaler: {$ref: "#/components/schemas/HorizontalPodAutoscalerSpec"}
        subject: {$ref: "#/components/schemas/Subject"}
        average: {$ref: "#/components/schemas/core.Quantity"}
        limits: {type: object, additionalProperties: {$ref: "#/components/schemas/core.Quantity"}}
        data: {type: object, additionalProperties: {type: string, format: byte}}
        spec: {type: object, properties: {type: {type: string}, ports: {type: array, items: {type: object, properties: {nodePort: {type: integer}}}}}}
    CSIVolumeSource: &mounted {type: object, properties: {readOnly: {type: boolean}}}
    VolumeMount: *mounted
    PodDNSConfigOption: {type: object, properties: {value: {type: string}}}
    PersistentVolumeClaimSpec: {type: object, properties: {storageClassName: {type: string}, volumeMode: {type: string}}}
    PersistentVolumeSpec: {type: object, properties: {storageClassName: {type: string}, volumeMode: {type: string}, persistentVolumeReclaimPolicy: {type: string}}}
    Volume: {type: object, properties: {name: {type: string}, emptyDir: {type: object}}}
    HorizontalPodAutoscalerSpec: {type: object, properties: {minReplicas: {type: integer}}}
    Subject: {type: object, properties: {kind: {type: string}}}
    core.Quantity: {oneOf: [{type: string}, {type: number}]}
`

func TestAsStoredChangesWhatTheServerWould(t *testing.T) {
	data, err := json.Marshal(parseTree(t, builtInTypes))
	require.NoError(t, err)
	served := document{strategic: true}
	require.NoError(t, json.Unmarshal(data, &served))
	builtIn, err := served.parse(schema.GroupVersionKind{Version: "v1", Kind: "Service"})
	require.NoError(t, err)
	custom, err := FromCRD(parseTree(t, `properties: {steps: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}}`))
	require.NoError(t, err)
	for name, c := range map[string]struct {
		schema          *Schema
		earlier, object string
		changes         bool
	}{
		"a plain false":                  {builtIn, "{mount: {}}", "{mount: {readOnly: false}}", false},
		"an optional false is added":     {builtIn, "{csi: {}}", "{csi: {readOnly: false}}", true},
		"an optional false is removed":   {builtIn, "{csi: {readOnly: false}}", "{csi: {}}", true},
		"an optional text":               {builtIn, "{option: {}}", `{option: {value: ""}}`, true},
		"a claim of no class":            {builtIn, "{claim: {}}", `{claim: {storageClassName: ""}}`, true},
		"a volume of no class":           {builtIn, "{volume: {}}", `{volume: {storageClassName: ""}}`, false},
		"a resource is rounded":          {builtIn, "{limits: {cpu: 1m, memory: '0'}}", "{limits: {cpu: 100u, memory: null}}", false},
		"another quantity is not":        {builtIn, "{average: 100u}", "{average: 200u}", true},
		"base64 in lines":                {builtIn, "{data: {a: YWJjZGVm}}", `{data: {a: "YWJj\nZGVm\n"}}`, false},
		"node port 0 keeps the assigned": {builtIn, "{kind: Service, spec: {type: NodePort, ports: [{nodePort: 30001}]}}", "{kind: Service, spec: {type: NodePort, ports: [{nodePort: 0}]}}", false},
		"a FlowSchema's subject":         {builtIn, "{subject: {kind: User}}", "{subject: {kind: User}}", false},
		"a volume without a source":      {builtIn, "{scratch: {name: a, emptyDir: {}}}", "{scratch: {name: a, emptyDir: null}}", false},
		"a default of another version":   {builtIn, "{scaler: {minReplicas: 1}}", "{scaler: {}}", false},
		"a list of free-form items":      {custom, "{steps: [{run: a}]}", "{steps: [{run: b}]}", true},
	} {
		earlier := parseTree(t, c.earlier)
		stored, unknown, err := c.schema.AsStored(parseTree(t, c.object), earlier)
		require.NoError(t, err, name)
		assert.Empty(t, unknown, name)
		assert.Equal(t, c.changes, !reflect.DeepEqual(earlier, stored), name)
	}
}

func TestAnEmbeddedObjectCanBeApplied(t *testing.T) {
	crd, err := json.Marshal(parseTree(t, `spec: {versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {
		templates: {type: array, x-kubernetes-list-type: atomic, items: &embedded {type: object, x-kubernetes-embedded-resource: true, properties: {size: {type: integer}}}},
		template: *embedded}}}}]}`))
	require.NoError(t, err)
	kind := schema.GroupVersionKind{Group: "a.test", Version: "v1", Kind: "Flow"}
	described, err := (&Cache{}).OfCRD(crd, kind)
	require.NoError(t, err)
	manager, err := described.FieldManager(kind, "")
	require.NoError(t, err)
	empty, _ := oneVersion{}.New(kind)
	sent := parseTree(t, `{apiVersion: a.test/v1, kind: Flow, template: &pod {apiVersion: v1, kind: Pod, metadata: {name: a}, size: 1}, templates: [*pod]}`)
	_, err = manager.Apply(empty, &unstructured.Unstructured{Object: sent}, "ci", false)
	require.NoError(t, err)
}
