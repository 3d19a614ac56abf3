package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestClientSideApply(t *testing.T) {
	h := harness.New(t)
	before := workload("Deployment", "web", "replicas: 0,", "image: nginx, env: [{name: A, value: é<}, {name: B, value: b}]")
	h.WriteFile("before.yml", before)
	h.WriteFile("after.yml", workload("Deployment", "web", "replicas: 0, strategy: {type: Recreate},", "image: nginx, env: [{name: A, value: é<}]"))
	h.Apply(before)
	h.Kubectl("patch", "deployment", "web", "-p", `{"spec": {"template": {"spec": {"containers": [{"name": "sidecar", "image": "pause"}]}}}}`)
	res := play(h, `
		- name: as kubectl left it
		  kubego.core.k8s: {src: before.yml, apply: true}
		- name: "converges: removes"
		  kubego.core.k8s: {src: after.yml, apply: true}
		- name: drift
		  kubego.core.k8s: {kind: Deployment, name: web, definition: {spec: {template: {spec: {containers: [{name: app, image: redis}]}}}}}
		- name: "converges: repairs"
		  kubego.core.k8s: {src: after.yml, apply: true}
	`)
	assert.False(t, res.Task("as kubectl left it").Changed())
	assert.Equal(t, "apply", res.Task("removes").Get("method"))
	web := h.Get("deployment", "web")
	assert.ElementsMatch(t, []any{"nginx", "pause"}, web.Get("spec.template.spec.containers.*.image"))
	assert.NotContains(t, web.Map("spec").JSON(), `"B"`)
	assert.JSONEq(t, `{"type": "Recreate"}`, web.Map("spec.strategy").JSON())
}

func TestClientSideApplyOfACustomResource(t *testing.T) {
	h := harness.New(t)
	h.Apply(widgets(h))
	h.AwaitCRD(widgetResource(h))
	widget := "api_version: " + widgetVersion(h) + ", kind: Widget, name: w, "
	converges(t, h, widget+"apply: true, definition: {metadata: {annotations: {mine: x}}, spec: {a: 1, b: [1, 2]}}")
	converges(t, h, widget+"definition: {metadata: {annotations: {theirs: x}}, spec: {c: 3}}")
	converges(t, h, widget+"apply: true, definition: {spec: {b: [2]}}")
	live := h.Get(widgetResource(h), "w")
	assert.JSONEq(t, `{"b": [2], "c": 3}`, live.Map("spec").JSON())
	assert.Equal(t, "x", live.Get("metadata.annotations.theirs"))
	assert.False(t, live.Has("metadata.annotations.mine"))
}

func TestApplyNeedsAName(t *testing.T) {
	assert.Contains(t, fails(t, harness.New(t), "kind: ConfigMap, generate_name: a-, apply: true").Msg(), "name is required to apply v1.ConfigMap")
}

func TestServerSideApplyAndItsConflicts(t *testing.T) {
	h := harness.New(t)
	res := play(h, `
		- name: "converges: create"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: one}, definition: {data: {a: "1"}}}
		- name: "converges: ownership alone"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: two}, definition: {data: {a: "1"}}}
		- name: "fails: conflict"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: two}, definition: {data: {a: "2"}}}
		- name: "converges: forced"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: two, force_conflicts: true}, definition: {data: {a: "2"}}}
		- name: without apply
		  kubego.core.k8s: {kind: ConfigMap, name: app, server_side_apply: {field_manager: one}}
	`)
	assert.True(t, res.Task("ownership alone").Has("diff.after.metadata.managedFields"))
	conflict := res.Task("conflict")
	assert.Equal(t, "Conflict", conflict.Get("reason"))
	assert.Regexp(t, `conflict with "one".*force_conflicts`, conflict.Msg())
	assert.Len(t, verbs(conflict.Requests(), "configmaps"), 2, "a conflict of managers is not retried")
	assert.Contains(t, warnings(res.Task("without apply")), "no effect without apply")
}

func TestServerSideApplyAdoptsAClientSideOne(t *testing.T) {
	h := harness.New(t)
	const object = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: '1', old: x}}\n"
	h.Apply(fmt.Sprintf(object+object+object, "adopted", "partial", "contested"))
	h.Kubectl("patch", "configmap", "contested", "--field-manager=operator", "-p", `{"data": {"a": "theirs"}}`)
	const adopt = "kind: ConfigMap, apply: true, server_side_apply: {field_manager: one, adopt: true}, definition: {data: {a: '2'}}, "
	adopted := converges(t, h, adopt+"name: adopted")
	assert.JSONEq(t, `{"a": "2"}`, h.Get("configmap", "adopted").Map("data").JSON())
	assert.Equal(t, adopted.Get("diff"), adopted.Check.Get("diff"))
	converges(t, h, "kind: ConfigMap, name: partial, apply: true, server_side_apply: {field_manager: one}, definition: {data: {b: '2'}}")
	assert.JSONEq(t, `{"a": "1", "b": "2", "old": "x"}`, h.Get("configmap", "partial").Map("data").JSON())
	contested := fails(t, h, adopt+"name: contested")
	assert.Contains(t, contested.Msg(), `"operator"`)
	assert.Empty(t, writtenNames(contested))
}

func TestMalformedServerSideApplyIsNotRepeated(t *testing.T) {
	h := harness.New(t)
	for _, checkMode := range []string{"true", "false"} {
		refused := fails(t, h, "kind: ConfigMap, name: app, definition: {dtaa: {}}, _ansible_check_mode: "+checkMode+", "+ways["server"])
		assert.Contains(t, refused.Msg(), "dtaa")
		assert.Equal(t, []string{"get", "patch"}, verbs(refused.Requests(), "configmaps"))
	}
}

func TestServerSideApplyThatOwnsNoFieldConverges(t *testing.T) {
	converges(t, harness.New(t), "kind: Secret, name: bare, "+ways["server"])
}

func TestServerSideApplyThatEmptiesADictionaryInAListConverges(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("full.yml", workload("Deployment", "web", "replicas: 0, paused: true,", "image: nginx, securityContext: {runAsUser: 1}"))
	h.WriteFile("empty.yml", workload("Deployment", "web", "replicas: 0, paused: true,", "image: nginx, securityContext: {}"))
	succeeds(t, h, "src: full.yml, "+ways["server"])
	converges(t, h, "src: empty.yml, "+ways["server"])
}

func TestApplyThatDropsItsLastLabelKeepsOthers(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: app, labels: {mine: x}}}")
	h.Kubectl("label", "configmap", "app", "theirs=x")
	converges(t, h, "kind: ConfigMap, name: app, apply: true")
	assert.JSONEq(t, `{"theirs": "x"}`, h.Get("configmap", "app").Map("metadata.labels").JSON())
}
