package k8s_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const lastApplied = "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration"

func TestHiddenFieldsAreWrittenAndNotShown(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("many", 8))
	h.WriteFile("many.yml", strings.ReplaceAll(configMaps("many", 8), "'1'", "'2'"))
	h.Vars["hide"] = []string{"data.token", "metadata.annotations[example.com/at]", "metadata.managedFields[0].time"}
	res := play(h, `
		- name: create
		  kubego.core.k8s: {kind: ConfigMap, name: app, apply: true, hidden_fields: "{{ hide }}", definition: {data: {a: "1", token: first}}}
		- name: only hidden
		  kubego.core.k8s:
		    {kind: ConfigMap, name: app, apply: true, hidden_fields: "{{ hide }}", definition: {metadata: {annotations: {example.com/at: now}}, data: {a: "1", token: second}}}
		- name: read
		  kubego.core.k8s_info: {kind: ConfigMap, name: app, hidden_fields: "{{ hide }}"}
		- name: hidden in a long task
		  kubego.core.k8s: {src: many.yml, hidden_fields: [data, metadata.managedFields]}
		- name: hidden Secret
		  kubego.core.k8s: {kind: Secret, name: db, apply: true, hidden_fields: [data], definition: {stringData: {a: hunter2}}}
		- name: "fails: bad path"
		  kubego.core.k8s: {kind: ConfigMap, name: other, hidden_fields: ["a[b"]}
	`)
	assert.NotContains(t, res.Task("create").JSON(), "first")
	assert.Contains(t, res.Task("create").Text("result."+lastApplied), `"a":"1"`)
	assert.False(t, res.Task("only hidden").Changed())
	assert.Equal(t, "2", h.Get("configmap", "many-7").Get("data.a"))
	assert.NotContains(t, res.Task("hidden Secret").JSON(), "hunter2")
	assert.Equal(t, "second", h.Get("configmap", "app").Get("data.token"))
	assert.JSONEq(t, `{"a": "1"}`, res.Task("read").Map("resources.0.data").JSON())
	assert.False(t, res.Task("read").Has("resources.0.metadata.managedFields.0.time"))
	assert.Contains(t, res.Task("bad path").Msg(), `"a[b" is not a path`)
	assert.Nil(t, h.Get("configmap", "other"))
}

func TestWriteInsideHiddenFieldsIsAChange(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: first}}")
	res := play(h, `
		- {name: "converges: k8s", kubego.core.k8s: {kind: Secret, name: db, hidden_fields: [data], definition: {stringData: {password: second}}}}
		- name: "converges: JSON patch"
		  kubego.core.k8s_json_patch: {kind: Secret, name: db, namespace: "{{ ns }}", hidden_fields: [data], patch: [{op: add, path: /data/password, value: dGhpcmQ=}]}
	`)
	assert.False(t, res.Task("k8s").Has("result.data"))
	assert.False(t, res.Task("k8s").Has("diff.after.data"))
}
