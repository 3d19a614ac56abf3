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
		resource               kube.Resource
		manifest, sent, stored string
	}{
		"a ConfigMap's key":       {configMaps, "data: {a: null}", "data: {a: null}", "data: {a: ''}"},
		"a key of stringData":     {resourceOf("v1", "Secret"), "stringData: {a: null}", "data: {a: ''}", "stringData: {a: ''}"},
		"a selector, but no type": {resourceOf("v1", "Service"), "spec: {selector: {a: null}, type: null}", "spec: {selector: {a: null}, type: null}", "spec: {selector: {a: ''}, type: null}"},
		"a quantity":              {resourceOf("v1", "Pod"), "spec: {resources: {requests: {cpu: null}}}", "spec: {resources: {requests: {cpu: null}}}", "spec: {resources: {requests: {cpu: '0'}}}"},
		"a free-form field":       {widgets, "data: {a: null}", "data: {a: null}", "data: {a: null}"},
	} {
		ref := c.resource.Ref("", "a")
		manifest := namedObject(t, ref, c.manifest)
		assert.Equal(t, namedObject(t, ref, c.sent).Object, manifestBody(ref, manifest, nil), name)
		assert.Equal(t, namedObject(t, ref, c.stored), withZeroValues(ref, manifest), name)
	}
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

func TestPreviewOfDroppedStringDataKeepsWhatTheApplyChanged(t *testing.T) {
	ref := resourceOf("v1", "Secret").Ref("", "a")
	r := &Reconciler{client: new(kube.Client).DryRun()}
	for applied, want := range map[string]string{
		"{metadata: {labels: {new: x}}, data: {a: eA==, b: eA==}}": "{metadata: {labels: {new: x}}, data: {b: eA==}}",
		"{metadata: {labels: {new: x}}, data: {a: eA==}}":          "{metadata: {labels: {new: x}}}",
	} {
		after, err := r.removeDroppedStringData(t.Context(), ref, namedObject(t, ref, "stringData: {a: x}").Object, namedObject(t, ref, "{}"), namedObject(t, ref, applied))
		require.NoError(t, err)
		assert.Equal(t, namedObject(t, ref, want), after)
	}
}

func TestPreviewOfAHandoverRemovesWhatTheManagerAloneOwns(t *testing.T) {
	ref := widgets.Ref("", "a")
	live := namedObject(t, ref, `
metadata:
  managedFields:
    - {manager: helm, operation: Update, fieldsV1: {"f:spec": {"f:kept": {}, "f:failed": {}, "f:shared": {"f:mine": {}}}}}
    - {manager: others, operation: Update, fieldsV1: {"f:spec": {"f:shared": {"f:theirs": {}}}}}
spec: {kept: 1, failed: 1, shared: {mine: 1, theirs: 1}}`)
	desired := namedObject(t, ref, "spec: {kept: 1}")
	was, wanted := versionsForHandover(ref, desired.Object, desired, live, "helm")
	assert.Equal(t, namedObject(t, ref, "spec: {kept: 1, shared: {theirs: 1}}").Object["spec"], overlay(live.Object, mergePatchBetween(was, wanted), nullRemoves)["spec"])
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
