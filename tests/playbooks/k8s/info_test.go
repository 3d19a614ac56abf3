package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestInfo(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("app", 3) + configMap(h.Namespace))
	h.Kubectl("label", "configmap", "app-0", "app-1", "tier=web")
	res := play(h, `
		- {name: by name, check_mode: true, kubego.core.k8s_info: {kind: ConfigMap, name: app-0}}
		- {name: selectors, kubego.core.k8s_info: {kind: cm, label_selectors: ["tier in (web, db)"], field_selectors: [metadata.name!=app-0]}}
		- {name: metadata, kubego.core.k8s_info: {kind: ConfigMap, label_selectors: [tier], metadata_only: true}}
		- {name: anywhere, kubego.core.k8s_info: {kind: ConfigMap, name: "{{ ns }}", namespace: null}}
		- {name: cluster-wide, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}}
		- {name: missing, kubego.core.k8s_info: {kind: ConfigMap, name: "a b?c#d"}}
		- {name: unknown, kubego.core.k8s_info: {kind: Nonesuch}}
		- {name: no match, kubego.core.k8s_info: {kind: Pod, wait: true, wait_timeout: 1}}
		- {name: "fails: selector", kubego.core.k8s_info: {kind: Pod, field_selectors: [colour=red]}}
		- {name: "fails: forbidden", kubego.core.k8s_info: {kind: Pod, impersonate_user: nobody}}
		- {name: "fails: typo", kubego.core.k8s_info: {kind: Pod, lable_selectors: [a=b]}}
	`)
	byName := res.Task("by name")
	assert.Equal(t, []any{"1"}, byName.Get("resources.*.data.a"))
	assert.Equal(t, true, byName.Get("api_found"))
	assert.Equal(t, "v1", byName.Get("invocation.module_args.api_version"))
	assert.Len(t, byName.Requests(), 2)
	assert.Equal(t, []any{"app-1"}, res.Task("selectors").Get("resources.*.metadata.name"))
	assert.Equal(t, "v1", res.Task("selectors").Get("resources.0.apiVersion"))
	assert.Equal(t, []any{"ConfigMap", "ConfigMap"}, res.Task("metadata").Get("resources.*.kind"))
	assert.False(t, res.Task("metadata").Has("resources.0.data"))
	assert.Len(t, res.Task("anywhere").List("resources"), 1)
	assert.Len(t, res.Task("cluster-wide").List("resources"), 1)
	for _, name := range []string{"missing", "unknown", "no match"} {
		assert.Equal(t, []any{}, res.Task(name).Get("resources"), name)
	}
	assert.Equal(t, false, res.Task("unknown").Get("api_found"))
	assert.Contains(t, res.Task("selector").Msg(), "colour")
	assert.Equal(t, "Forbidden", res.Task("forbidden").Get("reason"))
	assert.Contains(t, res.Task("typo").Msg(), "Did you mean 'label_selectors'")
	for _, task := range res.Tasks {
		assert.False(t, task.Changed(), task.Name)
	}
}

func TestListsArePaged(t *testing.T) {
	h := harness.New(t)
	assert.True(t, h.Module("k8s", map[string]any{"namespace": h.Namespace, "kind": "Secret", "definition": secrets(510)}).Changed())
	list := h.Module("k8s_info", map[string]any{"namespace": h.Namespace, "kind": "Secret"})
	assert.Len(t, list.List("resources"), 510)
	assert.Equal(t, []string{"list", "list"}, verbs(list.Requests(), "secrets"))
}

func secrets(count int) []any {
	definitions := make([]any, count)
	for i := range definitions {
		definitions[i] = map[string]any{"metadata": map[string]any{"name": fmt.Sprint("many-", i)}}
	}
	return definitions
}
