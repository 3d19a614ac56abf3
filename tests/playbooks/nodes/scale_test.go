package nodes

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestScaleWaitsForEachKindsReplicas(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0") + workload(h, "StatefulSet", "db", "redis", "replicas: 1"))
	res := h.Play(`
		- name: "converges: up"
		  kubego.core.k8s_scale: {kind: deploy, namespace: "{{ ns }}", name: web, replicas: 2, wait_timeout: 120}
		- name: "converges: to zero"
		  kubego.core.k8s_scale: {kind: StatefulSet, namespace: "{{ ns }}", name: db, replicas: 0, wait_timeout: 120}
	`)
	up := res.Task("up")
	assert.Equal(t, 2, up.Get("result.status.readyReplicas"))
	assert.Equal(t, 2, up.Check.Get("result.spec.replicas"))
	for _, run := range []*harness.Result{up, up.Check} {
		assert.Equal(t, `{"spec":{"replicas":0}}`, run.Map("diff.before").JSON())
		assert.Equal(t, `{"spec":{"replicas":2}}`, run.Map("diff.after").JSON())
	}
	assert.Equal(t, 0, res.Task("to zero").Get("result.status.replicas"))
}

func TestScaleJob(t *testing.T) {
	h := harness.New(t)
	h.Apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: batch},
		spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: main, image: nginx}]}}}}`)
	res := h.Play(`
		- name: "converges: parallelism"
		  kubego.core.k8s_scale: &job {kind: Job, namespace: "{{ ns }}", name: batch, replicas: 3}
		- name: awaited
		  kubego.core.k8s_scale: {<<: *job, wait_strategy: all, wait_timeout: 120}
		- name: "fails: does not complete"
		  kubego.core.k8s_scale: {<<: *job, wait_condition: {type: Complete}, wait_timeout: 1}
	`)
	assert.Equal(t, 3, h.Get("job", "batch").Get("spec.parallelism"))
	assert.Equal(t, []any{"Suspended"}, res.Task("awaited").Get("result.status.conditions.*.type"))
	assert.Regexp(t, "Resource scaling timed out(?s:.*)Complete", res.Task("does not complete").Msg())
}

func TestScalePicksObjectsWithoutAName(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 1") + workload(h, "Deployment", "broken", "nonesuch", "replicas: 1") +
		workload(h, "ReplicaSet", "set", "nginx", "replicas: 0") + `
{apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {replicas: 0, template: {metadata: {labels: {app: old}},
 spec: {nodeSelector: {kubernetes.io/hostname: ` + h.NeedPods() + `}, containers: [{name: main, image: nginx}]}}}}`)
	h.WriteFile("set.yml", "{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: set}}")
	res := h.Play(`
		- name: a whole namespace
		  kubego.core.k8s_scale: {kind: rc, namespace: "{{ ns }}", name: null, replicas: 1, wait_timeout: 120}
		- name: by file
		  kubego.core.k8s_scale: {src: set.yml, namespace: "{{ ns }}", replicas: 1, wait_timeout: 120}
		- name: by label
		  kubego.core.k8s_scale: {kind: Deployment, label_selectors: ["suite={{ ns }}"], replicas: 0, wait_timeout: 120}
	`)
	assert.Equal(t, 1, res.Task("a whole namespace").Get("result.status.readyReplicas"))
	assert.Equal(t, 1, res.Task("by file").Get("result.status.readyReplicas"))
	assert.Equal(t, []any{true, true}, res.Task("by label").Get("results.*.changed"))
	assert.Len(t, res.Task("by label").List("diff"), 2)
	assert.False(t, h.Get("deployment", "web").Has("status.replicas"))
}

func TestScaleTimeoutSaysWhy(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "broken", "nonesuch", "replicas: 0"))
	succeeds(t, h, "k8s_scale", deploymentArgs(h, "broken", args{"replicas": 1, "wait_timeout": 120, "wait_for": []args{{"jsonpath": ".status.replicas", "equals": 1}}}))
	succeeds(t, h, "k8s_info", args{
		"kind": "Pod", "namespace": h.Namespace, "wait_for": []args{{"jsonpath": ".status.containerStatuses[0].state.waiting.reason", "matches": "Pull"}},
	})
	stuck := h.Module("k8s_scale", deploymentArgs(h, "broken", args{"replicas": 1, "wait_timeout": 1}))
	assert.True(t, stuck.Failed())
	for _, words := range []string{"Resource scaling timed out", "0 of 1 replicas available", "nonesuch"} {
		assert.Contains(t, stuck.Msg(), words)
	}
	assert.Equal(t, "nonesuch", stuck.Get("diagnostics.0.pods.0.image"))
	assert.Equal(t, "broken", stuck.Get("result.metadata.name"))
}

func TestScalePreconditions(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0, paused: true"))
	web := func(more args) args {
		more["wait"] = false
		return deploymentArgs(h, "web", more)
	}
	for option, value := range (args{"current_replicas": 5, "resource_version": "1"}) {
		unmet := succeeds(t, h, "k8s_scale", web(args{"replicas": 1, option: value}))
		assert.False(t, unmet.Changed())
		assert.Contains(t, unmet.Warnings()[0], "does not match with actual")
	}
	assert.Equal(t, 0, h.Get("deployment", "web").Get("spec.replicas"))

	lost := succeeds(t, h, "k8s_scale", web(args{"replicas": 1, "current_replicas": 0, "kubeconfig": loseFirstAnswer(h, http.MethodPatch)}))
	assert.True(t, lost.Changed())
	assert.Empty(t, lost.Warnings())
}

func TestScaleContinuesOnError(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0, paused: true"))
	two := args{"kind": "Deployment", "namespace": h.Namespace, "replicas": 2, "wait": false, "definition": "metadata: {name: missing}\n---\nmetadata: {name: web}"}
	refuses(t, h, "k8s_scale", two, `"missing" not found`)
	two["continue_on_error"] = true
	carried := succeeds(t, h, "k8s_scale", two)
	assert.Contains(t, carried.Text("errors.0.error"), `"missing" not found`)
	assert.Equal(t, 2, h.Get("deployment", "web").Get("spec.replicas"))
}

func TestScaleAwaitsAPausedDeployment(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0, paused: true"))
	// Paused from the start, it has no ReplicaSet to scale.
	paused := h.Module("k8s_scale", args{"kind": "Deployment", "namespace": h.Namespace, "name": "web", "replicas": 2, "wait_timeout": 1})
	assert.Contains(t, paused.Msg(), "timed out")
}

func TestScaleRefusals(t *testing.T) {
	h := harness.New(t)
	refuses(t, h, "k8s_scale", deploymentArgs(h, "web", args{"replicas": -1}), "may not be negative")
	refuses(t, h, "k8s_scale", args{"kind": "Deployment", "replicas": 0, "_ansible_check_mode": true}, "every Deployment in the cluster")
	refuses(t, h, "k8s_scale", args{"kind": "Deployment", "label_selectors": []string{" "}, "replicas": 0, "_ansible_check_mode": true}, "every Deployment in the cluster")
	for _, option := range []string{"name", "label_selectors", "definition", "src"} {
		refuses(t, h, "k8s_scale", args{"kind": "Deployment", "namespace": h.Namespace, "replicas": 0, option: ""}, "if all are meant, leave it out")
	}
	refuses(t, h, "k8s_scale", args{"kind": "ConfigMap", "name": "a", "replicas": 0}, "no scale subresource")
}

func TestScaleWithoutTheRightToWatch(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0"))
	user := h.ServiceAccountKubeconfig(`[{apiGroups: [apps], resources: [deployments], verbs: [get]},
		{apiGroups: [apps], resources: [deployments/scale], verbs: [get, patch]}]`)
	scaled := succeeds(t, h, "k8s_scale", args{
		"kubeconfig": user, "kind": "Deployment", "namespace": h.Namespace, "name": "web", "replicas": 1, "wait_sleep": 1, "wait_timeout": 120,
	})
	assert.Equal(t, 1, scaled.Get("result.status.readyReplicas"))
}

func TestScaleCustomResource(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	h.Apply(strings.ReplaceAll(`
		apiVersion: apiextensions.k8s.io/v1
		kind: CustomResourceDefinition
		metadata: {name: pools.GROUP}
		spec:
		  group: GROUP
		  scope: Namespaced
		  names: {kind: Pool, plural: pools}
		  versions:
		  - name: v1
		    served: true
		    storage: true
		    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
		    subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.members}}`, "GROUP", group))
	t.Cleanup(func() { h.Kubectl("delete", "crd", "pools."+group, "--wait=false") })
	h.AwaitCRD("pools." + group)
	h.Apply(`{apiVersion: ` + group + `/v1, kind: Pool, metadata: {name: main}, spec: {size: 1}}`)
	pool := args{"api_version": group + "/v1", "kind": "Pool", "namespace": h.Namespace, "name": "main", "replicas": 3, "wait_timeout": 4}
	report := func(count string) {
		h.Kubectl("patch", "pools."+group, "main", "--type=merge", "-p", `{"status": {"members": `+count+`}}`)
	}

	scaled := succeeds(t, h, "k8s_scale", pool)
	assert.True(t, scaled.Changed())
	assert.Equal(t, 3, scaled.Get("result.spec.size"))
	assert.Contains(t, scaled.Warnings()[0], "has no status")

	report("1")
	refuses(t, h, "k8s_scale", pool, "it reports 1 replicas, and 3 are wanted")

	pool["wait_timeout"] = 120
	waiting := h.StartModule("k8s_scale", pool)
	report("3")
	assert.Equal(t, 3, waiting.Result().Get("result.status.members"))

	h.Kubectl("patch", "pools."+group, "main", "--type=merge", "-p", `{"status": {"conditions": [{"type": "Ready", "status": "False", "message": "still joining"}]}}`)
	pool["wait_timeout"], pool["wait_strategy"] = 1, "all"
	refuses(t, h, "k8s_scale", pool, "still joining")
}
