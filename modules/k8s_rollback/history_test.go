package k8srollback

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
)

func parse(t *testing.T, format string, args ...any) *kube.Object {
	documents, err := manifest.Dictionaries("test", fmt.Appendf(nil, format, args...))
	require.NoError(t, err)
	return &kube.Object{Object: documents[0]}
}

// Each revision is named after its image. The workload's UID is "ours".
func workloadWith(t *testing.T, kind, image, annotations string, observedGeneration int) *kube.Object {
	return parse(t, `{kind: %s, metadata: {uid: ours, generation: 5, annotations: {%s}}, status: {observedGeneration: %d},
  spec: {template: {metadata: {labels: {app: a}}, spec: {image: %s}}}}`, kind, annotations, observedGeneration, image)
}

func replicaSet(t *testing.T, owner, image string, number int, annotations string) *kube.Object {
	return parse(t, `{kind: ReplicaSet, metadata: {name: %s, ownerReferences: [{uid: %s, controller: true}], annotations: {%s: '%d', %s}},
  spec: {template: {metadata: {creationTimestamp: null, labels: {app: a, pod-template-hash: h}}, spec: {image: %[1]s}}}}`, image, owner, revisionKey, number, annotations)
}

func controllerRevision(t *testing.T, image string, number int) *kube.Object {
	return parse(t, `{kind: ControllerRevision, metadata: {name: %s, ownerReferences: [{uid: ours, controller: true}]}, revision: %d,
  data: {spec: {template: {$patch: replace, metadata: {labels: {app: a}}, spec: {image: %[1]s}}}}}`, image, number)
}

func TestChoiceOfRevision(t *testing.T) {
	sets := []*kube.Object{
		replicaSet(t, "ours", "old", 9, ""), replicaSet(t, "ours", "new", 10, formerNumbersKey+": '1,4'"),
		replicaSet(t, "ours", "oldest", 2, ""), replicaSet(t, "theirs", "foreign", 11, ""),
	}
	revisions := []*kube.Object{controllerRevision(t, "old", 2), controllerRevision(t, "new", 3)}
	deployment := func(image string) *kube.Object { return workloadWith(t, "Deployment", image, "", 5) }
	for name, c := range map[string]struct {
		live       *kube.Object
		objects    []*kube.Object
		toRevision int64
		want       string
	}{
		"previous":                       {deployment("new"), sets, 0, "old"},
		"the template has no revision":   {deployment("newest"), sets, 0, "new"},
		"by number":                      {deployment("new"), sets, 2, "oldest"},
		"the current one":                {deployment("new"), sets, 10, "new, current"},
		"by a former number":             {deployment("new"), sets, 4, "new, current"},
		"another workload's":             {deployment("new"), sets, 11, "none"},
		"no earlier one":                 {deployment("new"), sets[1:2], 0, "none"},
		"StatefulSet, previous":          {workloadWith(t, "StatefulSet", "new", "", 5), revisions, 0, "old"},
		"StatefulSet, with new defaults": {workloadWith(t, "StatefulSet", "defaulted", "", 5), revisions, 0, "old"},
		"StatefulSet, not yet observed":  {workloadWith(t, "StatefulSet", "newest", "", 4), revisions, 0, "new"},
		"StatefulSet, restored before":   {workloadWith(t, "StatefulSet", "new", restoredKey+": 1=new", 5), revisions, 1, "new, current"},
		"StatefulSet, an unknown number": {workloadWith(t, "StatefulSet", "new", "", 5), revisions, 1, "none"},
	} {
		got := "none"
		if r := historyOf(c.live, c.objects).find(c.toRevision); r != nil {
			got = r.GetName()
			if r.current {
				got += ", current"
			}
		}
		assert.Equal(t, c.want, got, name)
	}
	assert.Equal(t, "2, 9, 10", historyOf(deployment("new"), sets).String())
}

func TestPatchOfARevision(t *testing.T) {
	for name, c := range map[string]struct {
		kind        string
		object      *kube.Object
		toRevision  int64
		annotations string
	}{
		"restores the change cause": {"Deployment", replicaSet(t, "ours", "old", 1, changeCauseKey+": why"), 1, `"kubernetes.io/change-cause": "why"`},
		"removes the change cause":  {"DaemonSet", controllerRevision(t, "old", 1), 0, `"kubernetes.io/change-cause": null`},
		"records the number":        {"DaemonSet", controllerRevision(t, "old", 1), 1, `"kubernetes.io/change-cause": null, "kubego.core/restored-revision": "1=old"`},
	} {
		r := revisionOf(c.object, &kube.Object{})
		got, err := json.Marshal(r.patch(kube.Resource{Kind: c.kind}.Ref("", "app"), c.toRevision))
		require.NoError(t, err)
		assert.JSONEq(t, `{"metadata": {"annotations": {`+c.annotations+`}},
			"spec": {"template": {"$patch": "replace", "metadata": {"labels": {"app": "a"}}, "spec": {"image": "old"}}}}`, string(got), name)
	}
}
