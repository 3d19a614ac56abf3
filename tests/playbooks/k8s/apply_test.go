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
	h.Apply(before + widgets(h))
	h.AwaitCRD(widgetResource(h))
	h.Kubectl("patch", "deployment", "web", "-p", `{"spec": {"template": {"spec": {"containers": [{"name": "sidecar", "image": "pause"}]}}}}`)
	h.Vars["version"] = widgetVersion(h)
	res := play(h, `
		- name: as kubectl left it
		  kubego.core.k8s: {src: before.yml, apply: true}
		- name: "converges: removes"
		  kubego.core.k8s: {src: after.yml, apply: true}
		- name: drift
		  kubego.core.k8s: {kind: Deployment, name: web, definition: {spec: {template: {spec: {containers: [{name: app, image: redis}]}}}}}
		- name: "converges: repairs"
		  kubego.core.k8s: {src: after.yml, apply: true}
		- name: "converges: custom"
		  kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: w, apply: true, definition: {metadata: {annotations: {mine: x}}, spec: {a: 1, b: [1, 2]}}}
		- name: "converges: someone else"
		  kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: w, definition: {metadata: {annotations: {theirs: x}}, spec: {c: 3}}}
		- name: "converges: custom removes"
		  kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: w, apply: true, definition: {spec: {b: [2]}}}
		- name: "fails: unnamed"
		  kubego.core.k8s: {kind: ConfigMap, generate_name: a-, apply: true}
	`)
	assert.False(t, res.Task("as kubectl left it").Changed())
	assert.Equal(t, "apply", res.Task("removes").Get("method"))
	web := h.Get("deployment", "web")
	assert.ElementsMatch(t, []any{"nginx", "pause"}, web.Get("spec.template.spec.containers.*.image"))
	assert.NotContains(t, web.Map("spec").JSON(), `"B"`)
	assert.JSONEq(t, `{"type": "Recreate"}`, web.Map("spec.strategy").JSON())
	widget := h.Get(widgetResource(h), "w")
	assert.JSONEq(t, `{"b": [2], "c": 3}`, widget.Map("spec").JSON())
	assert.Equal(t, "x", widget.Get("metadata.annotations.theirs"))
	assert.False(t, widget.Has("metadata.annotations.mine"))
	assert.Contains(t, res.Task("unnamed").Msg(), "name is required to apply v1.ConfigMap")
}

func TestServerSideApply(t *testing.T) {
	h := harness.New(t)
	for _, name := range []string{"adopted", "partial", "contested"} {
		h.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: '1', old: x}}", name))
	}
	h.Kubectl("patch", "configmap", "contested", "--field-manager=operator", "-p", `{"data": {"a": "theirs"}}`)
	res := play(h, `
		- name: "converges: create"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: one}, definition: {data: {a: "1"}}}
		- name: "converges: ownership alone"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: two}, definition: {data: {a: "1"}}}
		- name: "fails: conflict"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: two}, definition: {data: {a: "2"}}}
		- name: "converges: forced"
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, server_side_apply: {field_manager: two, force_conflicts: true}, definition: {data: {a: "2"}}}
		- name: "converges: adopt"
		  kubego.core.k8s: {kind: ConfigMap, name: adopted, apply: true, server_side_apply: {field_manager: one, adopt: true}, definition: {data: {a: "2"}}}
		- name: "converges: without adopt"
		  kubego.core.k8s: {kind: ConfigMap, name: partial, apply: true, server_side_apply: {field_manager: one}, definition: {data: {b: "2"}}}
		- name: "fails: contested"
		  kubego.core.k8s: {kind: ConfigMap, name: contested, apply: true, server_side_apply: {field_manager: one, adopt: true}, definition: {data: {a: "2"}}}
		- name: without apply
		  kubego.core.k8s: {kind: ConfigMap, name: app, server_side_apply: {field_manager: one}}
	`)
	assert.True(t, res.Task("ownership alone").Has("diff.after.metadata.managedFields"))
	conflict := res.Task("conflict")
	assert.Equal(t, "Conflict", conflict.Get("reason"))
	assert.Regexp(t, `conflict with "one".*force_conflicts`, conflict.Msg())
	assert.Len(t, verbs(conflict.Requests(), "configmaps"), 2, "a conflict of managers is not retried")
	assert.JSONEq(t, `{"a": "2"}`, h.Get("configmap", "adopted").Map("data").JSON())
	assert.Equal(t, res.Task("adopt").Get("diff"), res.Task("adopt").Check.Get("diff"))
	assert.JSONEq(t, `{"a": "1", "b": "2", "old": "x"}`, h.Get("configmap", "partial").Map("data").JSON())
	assert.Contains(t, res.Task("contested").Msg(), `"operator"`)
	assert.Empty(t, writtenNames(res.Task("contested")))
	assert.Contains(t, warnings(res.Task("without apply")), "no effect without apply")
}

func TestApplyThatDropsItsLastLabelKeepsOthers(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: app, labels: {mine: x}}}")
	h.Kubectl("label", "configmap", "app", "theirs=x")
	play(h, `
		- {name: "converges: drop", kubego.core.k8s: {kind: ConfigMap, name: app, apply: true}}
	`)
	assert.JSONEq(t, `{"theirs": "x"}`, h.Get("configmap", "app").Map("metadata.labels").JSON())
}
