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

func TestWhatAnApplyRemoves(t *testing.T) {
	for name, c := range map[string]struct{ object, released, kept, want string }{
		"a field":             {"{a: 1, b: 1, c: 1}", `{"f:a": {}, "f:b": {}}`, `{"f:b": {}}`, "{b: 1, c: 1}"},
		"with its defaults":   {"{a: {b: 1, default: 1}}", `{"f:a": {"f:b": {}}}`, "{}", "{}"},
		"a shared dictionary": {"{a: {b: 1, c: 1}}", `{"f:a": {".": {}, "f:b": {}}}`, `{"f:a": {"f:c": {}}}`, "{a: {c: 1}}"},
		"an item of a set":    {"{a: [b, c]}", `{"f:a": {'v:"b"': {}}}`, `{"f:a": {'v:"c"': {}}}`, "{a: [c]}"},
		"an item that another has a field of": {
			"{a: [{port: 1, b: 1}, {port: 2}]}", `{"f:a": {'k:{"port":1}': {".": {}, "f:port": {}}}}`, `{"f:a": {'k:{"port":1}': {"f:b": {}}}}`, "{a: [{port: 2}]}",
		},
		"a field of another's item": {
			"{a: [{port: 1, b: 1}]}", `{"f:a": {'k:{"port":1}': {"f:b": {}}}}`, `{"f:a": {'k:{"port":1}': {".": {}, "f:port": {}}}}`, "{a: [{port: 1}]}",
		},
	} {
		assert.Equal(t, parse(t, c.want), withoutFields(parse(t, c.object), parse(t, c.released), parse(t, c.kept)), name)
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
	was, wanted := Manifest{Desired: desired, Previous: []*kube.Object{desired}}.versionsForHandover(ref, live, "helm")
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
