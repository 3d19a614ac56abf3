package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestPatchAllPatchesOnlyTheMatches(t *testing.T) {
	h := harness.New(t)
	other := h.Namespace + "-other"
	labelled := func(namespace, name, labels string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s, labels: {%s}}, data: {own: %[2]s}}\n", namespace, name, labels)
	}
	h.Apply(labelled(h.Namespace, "a", "team: web") + labelled(h.Namespace, "b", "team: web, tier: front") + labelled(h.Namespace, "c", "team: db"))
	h.Kubectl("create", "namespace", other)
	h.KubectlInput(labelled(other, "far", "team: web"), "create", "--namespace", other, "-f", "-")
	res := play(h, `
		- name: "converges: web"
		  kubego.core.k8s: {state: patched, patch_all: true, kind: cm, label_selectors: [team=web], definition: {data: {new: x}}}
		- name: "converges: leaves the selection"
		  kubego.core.k8s: {state: patched, patch_all: true, kind: cm, label_selectors: [team=web, tier], definition: {metadata: {labels: {tier: null}}}}
		- name: without the option
		  kubego.core.k8s: {state: patched, kind: cm, label_selectors: [team=web], definition: {data: {never: x}}}
	`, "--diff")
	assert.Equal(t, []string{"a", "b"}, writtenNames(res.Task("web")))
	assert.Equal(t, []any{"x", "x"}, res.Task("web").Check.Get("diff.*.after.data.new"))
	assert.Equal(t, []any{"b"}, res.Task("leaves the selection").Get("result.results.*.result.metadata.name"))
	assert.Equal(t, []any{}, res.Task("leaves the selection").Again.Get("result.results"))
	assert.Contains(t, warnings(res.Task("without the option")), "patch_all: true")
	assert.Equal(t, harness.Object{"own": "b", "new": "x"}, h.Get("configmap", "b").Map("data"))
	assert.Equal(t, harness.Object{"own": "c"}, h.Get("configmap", "c").Map("data"))
	assert.Equal(t, harness.Object{"own": "far"}, h.Get("configmap", "far", "--namespace", other).Map("data"))

	const all = "patch_all: true, kind: cm, definition: {metadata: {labels: {seen: x}}}, "
	assertRefusals(t, h, map[string]string{
		all + "state: present":                        "needs state: patched",
		all + "state: patched, label_selectors: []":   "label_selectors is empty",
		all + "state: patched, label_selectors: ['']": "label_selectors is empty",
		all + "state: absent":                         "needs state: patched",
		all + "state: patched, namespace: ''":         "namespace is empty",
		all + "state: patched, apply: true, server_side_apply: {field_manager: ansible}": "on the server too",
		all + "state: patched, name: a":                  "also names cm a",
		all + "state: patched, force: true":              "cannot go with force",
		all + "state: patched, apply: true":              "cannot go with force, or with apply",
		all + "state: patched, label_selectors: ['a b']": "label_selectors",
	})
	assert.Subset(t, converges(t, h, all+"state: patched, concurrency: 2").Get("result.results.*.result.metadata.name"), []any{"a", "b", "c"})
}

func TestPatchAllIsPreviewedAfterEarlierTasks(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("old"))
	h.Kubectl("label", "configmap", "old", "team=web")
	h.WriteFile("widgets.yml", widgets(h)+"---\n{apiVersion: "+widgetVersion(h)+", kind: Widget, metadata: {name: w}}")
	h.Vars["version"] = widgetVersion(h)
	run := play(h, `
		- kubego.core.k8s: {state: absent, kind: cm, name: old}
		- kubego.core.k8s: {kind: cm, name: new, definition: {metadata: {labels: {team: web}}}}
		- kubego.core.k8s: {src: widgets.yml}
		- {name: maps, kubego.core.k8s: {state: patched, patch_all: true, kind: cm, label_selectors: [team=web], definition: {data: {a: b}}}}
		- {name: widgets, kubego.core.k8s: {state: patched, patch_all: true, api_version: "{{ version }}", kind: Widget, definition: {spec: {a: b}}}}
	`, "--check")
	for task, name := range map[string]string{"maps": "new", "widgets": "w"} {
		assert.True(t, run.Task(task).Changed(), task)
		assert.Equal(t, []any{name}, run.Task(task).Get("result.results.*.result.metadata.name"))
	}
}
