package reconcile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
)

func TestNullsOfAManifestThatIsApplied(t *testing.T) {
	for name, c := range map[string]struct {
		kind                   string
		typed                  any
		manifest, sent, stored string
	}{
		"a ConfigMap's key":       {"ConfigMap", &corev1.ConfigMap{}, "data: {a: null}", "data: {a: null}", "data: {a: ''}"},
		"a Secret's key":          {"Secret", &corev1.Secret{}, "data: {a: null}", "data: {a: null}", "data: {a: ''}"},
		"a key of stringData":     {"Secret", &corev1.Secret{}, "stringData: {a: null}", "data: {a: ''}", "stringData: {a: ''}"},
		"a selector, but no type": {"Service", &corev1.Service{}, "spec: {selector: {a: null}, type: null}", "spec: {selector: {a: null}, type: null}", "spec: {selector: {a: ''}, type: null}"},
		"a quota":                 {"ResourceQuota", &corev1.ResourceQuota{}, "spec: {hard: {pods: null}}", "spec: {hard: {pods: null}}", "spec: {hard: {pods: '0'}}"},
		"in a list, and inlined": {
			"Pod", &corev1.Pod{}, "spec: {volumes: [{csi: {volumeAttributes: {a: null}}}]}",
			"spec: {volumes: [{csi: {volumeAttributes: {a: null}}}]}", "spec: {volumes: [{csi: {volumeAttributes: {a: ''}}}]}",
		},
		"a custom resource": {"", nil, "{metadata: {labels: {a: null}}, data: {a: null}}", "{metadata: {labels: {a: null}}, data: {a: null}}", "{metadata: {labels: {a: ''}}, data: {a: null}}"},
	} {
		ref, m := widgets.Ref("", "a"), Manifest{}
		if c.typed != nil {
			ref, m.NewTyped = resourceOf("v1", c.kind).Ref("", "a"), func() any { return c.typed }
		}
		m.Desired = namedObject(t, ref, c.manifest)
		assert.Equal(t, namedObject(t, ref, c.sent).Object, manifestBody(ref, m.Desired, nil, "helm"), name)
		assert.Equal(t, namedObject(t, ref, c.stored), m.withZeroValues(), name)
	}
}

func TestAKeyOfAnotherManagerIsAppliedAsStringData(t *testing.T) {
	ref := resourceOf("v1", "Secret").Ref("", "a")
	live := namedObject(t, ref, `
metadata:
  managedFields:
    - {manager: helm, operation: Update, fieldsV1: {"f:data": {"f:mine": {}}}}
    - {manager: others, operation: Update, fieldsV1: {"f:data": {"f:edited": {}, "f:encoded": {}}}}`)
	desired := namedObject(t, ref, "{data: {encoded: eA==}, stringData: {mine: x, edited: x}}")
	assert.Equal(t, namedObject(t, ref, "{data: {encoded: eA==, mine: eA==}, stringData: {edited: x}}").Object, manifestBody(ref, desired, live, "helm"))
}

func TestAManifestWithANullIsNotAppliedAgain(t *testing.T) {
	ref := configMaps.Ref("", "a")
	manifest := namedObject(t, ref, "data: {a: null}")
	m := Manifest{Desired: manifest, Previous: []*kube.Object{manifest}, Unchanged: true, NewTyped: func() any { return &corev1.ConfigMap{} }}
	for text, want := range map[string]bool{"data: {a: ''}": true, "data: {a: edited}": false, "data: {}": false} {
		live := namedObject(t, ref, text)
		live.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "helm", Operation: metav1.ManagedFieldsOperationApply}})
		assert.Equal(t, want, m.isApplied(ref, live, "helm"), text)
	}
}

func namedObject(t *testing.T, ref kube.Ref, text string) *kube.Object {
	object, err := normalized(ref, &kube.Object{Object: parse(t, text)})
	require.NoError(t, err)
	object.SetName(ref.Name)
	return object
}

func TestWhichManagersOwnADictionaryWhole(t *testing.T) {
	desired := parse(t, "{metadata: {labels: {a: b}}, spec: {replicas: 1, selector: {app: a}, containers: [{name: a, probe: {port: 1}}]}}")
	for fields, want := range map[string]bool{
		`{"f:spec": {"f:selector": {}}}`:                          true,
		`{"f:spec": {"f:containers": {"k:{}": {"f:probe": {}}}}}`: true,
		`{"f:spec": {"f:replicas": {}, "f:other": {}}}`:           false,
		`{"f:metadata": {"f:labels": {".": {}, "f:theirs": {}}}}`: false,
	} {
		assert.Equal(t, want, ownsWhole(parse(t, fields), desired), fields)
	}
}
