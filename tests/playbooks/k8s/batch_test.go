package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestApplicationOnAnEmptyCluster(t *testing.T) {
	h := harness.New(t)
	home := h.Namespace + "-app"
	h.WriteFile("files/app/a-widget.yml", fmt.Sprintf("{apiVersion: %s, kind: Sprocket, metadata: {name: w, namespace: %s}}", widgetVersion(h), home))
	h.WriteFile("files/app/b/crd.yaml", widgetsOfKind(h, "Sprocket"))
	h.WriteFile("files/app/c.json", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q}}`, home))
	h.WriteFile("files/app/d.yml", `
{kind: ServiceAccount, metadata: {name: runner}}
---
{kind: Pod, metadata: {name: runner}, spec: {serviceAccountName: runner, schedulerName: none, containers: [{name: app, image: pause}]}}`)
	h.WriteFile("files/app/README.md", "Not: [a manifest")
	h.WriteFile("files/app/.hidden.yml", "Not: [a manifest")
	res := play(h, `
		- {name: "converges: folder", kubego.core.k8s: {src: app}}
		- {name: glob, kubego.core.k8s: {src: "app/*.yml"}}
		- {name: "fails: no match", kubego.core.k8s: {src: "app/*.nope"}}
		- {name: "converges: remove", kubego.core.k8s: {src: app/, state: absent}}
	`)
	kinds := []any{"Sprocket", "CustomResourceDefinition", "Namespace", "ServiceAccount", "Pod"}
	for _, run := range []*harness.Result{res.Task("folder"), res.Task("folder").Check} {
		assert.Equal(t, kinds, run.Get("result.results.*.result.kind"))
		assert.Equal(t, []any{true, true, true, true, true}, run.Get("result.results.*.changed"))
		assert.Len(t, run.List("diff"), 5)
	}
	assert.Equal(t, []string{home, widgetResource(h), "w", "runner"}, writtenNames(res.Task("folder")))
	assert.Equal(t, []any{"Sprocket", "ServiceAccount", "Pod"}, res.Task("glob").Get("result.results.*.result.kind"))
	assert.Contains(t, res.Task("no match").Msg(), "has no manifest files")
	assert.Equal(t, []string{"runner", "w", widgetResource(h), home}, writtenNames(res.Task("remove")))
}

func TestFirstFailureStopsTheRest(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("same", 10))
	h.WriteFile("stops.yml", configMaps("same", 10)+configMap("first")+configMap("Bad_Name")+configMaps("never", 10))
	stops := play(h, `
		- {name: "fails: stops", kubego.core.k8s: {src: stops.yml}}
	`).Task("stops")
	assert.True(t, stops.Changed())
	assert.Regexp(t, "(?s)^Failed to create object: ConfigMap .*/Bad_Name.*Changed before the failure: ConfigMap "+h.Namespace+"/first$", stops.Msg())
	assert.Nil(t, h.Get("configmap", "never-0"))
}

func TestContinueOnError(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("goes-on.yml", configMap("Bad_Name")+"---\n{kind: Nonesuch, metadata: {name: g}}\n"+configMap("last"))
	result := succeeds(t, h, "src: goes-on.yml, continue_on_error: true")
	assert.Contains(t, result.Text("result.results.0.error.msg"), "Bad_Name")
	assert.Contains(t, result.Text("result.results.1.error.msg"), "Failed to find exact match for v1.Nonesuch")
	assert.Equal(t, []any{false, false, true}, result.Get("result.results.*.changed"))
}

func TestManyUnchangedObjectsAreReadByOneList(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("same", 40))
	h.WriteFile("same.yml", configMaps("same", 40))
	h.WriteFile("edited.yml", configMaps("same", 39)+"---\n{kind: ConfigMap, metadata: {name: same-39}, data: {a: '2'}}\n")
	converged := succeeds(t, h, "src: same.yml")
	assert.Len(t, converged.List("result.results"), 40)
	assert.Equal(t, []string{"list"}, verbs(converged.Requests(), "configmaps"))
	assert.Equal(t, []string{"same-39"}, writtenNames(converges(t, h, "src: edited.yml")))
}

func TestDryRunDoesNotStandForAStepAfterAWrite(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("same", 10))
	h.WriteFile("twice.yml", configMaps("same", 8)+"---\n{kind: ConfigMap, metadata: {name: same-9}, data: {a: '2'}}\n"+configMap("same-9"))
	succeeds(t, h, "src: twice.yml")
	assert.Equal(t, "1", h.Get("configmap", "same-9").Get("data.a"))
}
