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

func TestOrderAndFailure(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("same", 40))
	h.WriteFile("stops.yml", configMaps("same", 10)+configMap("first")+configMap("Bad_Name")+configMaps("never", 10))
	h.WriteFile("goes-on.yml", configMap("Bad_Name")+"---\n{kind: Nonesuch, metadata: {name: g}}\n"+configMap("last"))
	h.WriteFile("same.yml", configMaps("same", 40))
	h.WriteFile("edited.yml", configMaps("same", 39)+"---\n{kind: ConfigMap, metadata: {name: same-39}, data: {a: '2'}}\n")
	h.WriteFile("twice.yml", configMaps("same", 8)+"---\n{kind: ConfigMap, metadata: {name: same-9}, data: {a: '2'}}\n"+configMap("same-9"))
	res := play(h, `
		- {name: "fails: stops", kubego.core.k8s: {src: stops.yml}}
		- {name: goes on, kubego.core.k8s: {src: goes-on.yml, continue_on_error: true}}
		- {name: converged, kubego.core.k8s: {src: same.yml}}
		- {name: "converges: one of many", kubego.core.k8s: {src: edited.yml}}
		- {name: a dry run does not outlive a write, kubego.core.k8s: {src: twice.yml}}
	`)
	stops := res.Task("stops")
	assert.True(t, stops.Changed())
	assert.Regexp(t, "(?s)^Failed to create object: ConfigMap .*/Bad_Name.*Changed before the failure: ConfigMap "+h.Namespace+"/first$", stops.Msg())
	assert.Nil(t, h.Get("configmap", "never-0"))
	goesOn := res.Task("goes on")
	assert.Contains(t, goesOn.Text("result.results.0.error.msg"), "Bad_Name")
	assert.Contains(t, goesOn.Text("result.results.1.error.msg"), "Failed to find exact match for v1.Nonesuch")
	assert.Equal(t, []any{false, false, true}, goesOn.Get("result.results.*.changed"))
	assert.Len(t, res.Task("converged").List("result.results"), 40)
	assert.Equal(t, []string{"list"}, verbs(res.Task("converged").Requests(), "configmaps"))
	assert.Equal(t, []string{"same-39"}, writtenNames(res.Task("one of many")))
	assert.Equal(t, "1", h.Get("configmap", "same-9").Get("data.a"))
}

func TestPruneSet(t *testing.T) {
	h := harness.New(t)
	other := h.Namespace + "-other"
	h.Apply(configMap("bystander") + "---\n{apiVersion: v1, kind: Secret, metadata: {name: taken}}")
	namespace := fmt.Sprintf("---\n{kind: Namespace, metadata: {name: %s}}\n", other)
	elsewhere := fmt.Sprintf("---\n{kind: ServiceAccount, metadata: {name: far, namespace: %s}}\n", other)
	h.WriteFile("all.yml", configMap("kept")+configMap("dropped")+namespace+elsewhere)
	h.WriteFile("broken.yml", configMap("kept")+"---\n{kind: Secret, metadata: {name: orphan}}\n"+configMap("Bad_Name"))
	h.WriteFile("no-namespace.yml", configMap("kept")+configMap("dropped")+elsewhere)
	h.WriteFile("few.yml", configMap("kept")+namespace)
	h.WriteFile("one.yml", configMap("kept"))
	h.WriteFile("empty.yml", "# nothing\n")
	res := play(h, `
		- {name: "converges: all", kubego.core.k8s: {src: all.yml, prune_set: shop}}
		- {name: "converges: another set", kubego.core.k8s: {kind: ConfigMap, name: theirs, prune_set: blog, apply: true}}
		- {name: record, kubego.core.k8s_info: {kind: Secret, name: shop}}
		- {name: namespace in use, kubego.core.k8s: {src: no-namespace.yml, prune_set: shop}}
		- {name: "fails: interrupted", kubego.core.k8s: {src: broken.yml, prune_set: shop}}
		- {name: an error is passed over, kubego.core.k8s: {src: broken.yml, prune_set: shop, continue_on_error: true}}
		- {name: "fails: empty", kubego.core.k8s: {src: empty.yml, prune_set: shop}}
		- {name: "fails: foreign secret", kubego.core.k8s: {src: few.yml, prune_set: taken}}
		- {name: "fails: partial", kubego.core.k8s: {src: few.yml, prune_set: shop, label_selectors: [a=b]}}
		- {name: "converges: fewer", kubego.core.k8s: {src: few.yml, prune_set: shop, wait: true}}
		- {name: narrowed, kubego.core.k8s_info: {kind: Secret, name: shop}}
		- {name: a guest, kubego.core.k8s: {kind: ConfigMap, name: guest, namespace: "{{ ns }}-other"}}
		- {name: namespace with a guest, kubego.core.k8s: {src: one.yml, prune_set: shop}}
		- {name: it leaves, kubego.core.k8s: {kind: ConfigMap, name: guest, namespace: "{{ ns }}-other", state: absent}}
		- {name: no such set, kubego.core.k8s: {src: one.yml, prune_set: none, namespace: null, state: absent}}
		- {name: "converges: absent", kubego.core.k8s: {src: one.yml, prune_set: shop, state: absent}}
	`)
	const kinds = "resources.0.metadata.annotations.applyset.kubernetes.io/contains-group-kinds"
	record := res.Task("record")
	assert.Equal(t, "ConfigMap,Namespace,ServiceAccount", record.Get(kinds))
	assert.Equal(t, other, record.Get("resources.0.metadata.annotations.applyset.kubernetes.io/additional-namespaces"))
	assert.Equal(t, record.Get("resources.0.metadata.labels.applyset.kubernetes.io/id"), res.Task("all").Get("result.results.0.result.metadata.labels.applyset.kubernetes.io/part-of"))
	assert.Contains(t, warnings(res.Task("namespace in use")), "Namespace "+other+" was not pruned")
	assert.Contains(t, warnings(res.Task("namespace with a guest")), "/guest, which is not in the set, would go with it")
	assert.Contains(t, warnings(res.Task("no such set")), "never guesses the namespace")
	assert.Contains(t, warnings(res.Task("an error is passed over")), "Nothing was pruned")
	assert.Contains(t, res.Task("empty").Msg(), "refuses an input with no objects")
	assert.Contains(t, res.Task("foreign secret").Msg(), "is not the record of a set")
	fewer := res.Task("fewer")
	assert.ElementsMatch(t, []any{"dropped", "orphan", "far"}, fewer.Get("pruned.*.name"))
	assert.Equal(t, fewer.Get("pruned"), fewer.Check.Get("pruned"))
	assert.Contains(t, fewer.Check.Get("diff.*.before_header"), "ConfigMap "+h.Namespace+"/dropped")
	for _, request := range harness.Writes(fewer.Requests()) {
		if request.Verb == "delete" {
			assert.NotEmpty(t, request.Body.Get("preconditions.uid"))
		}
	}
	assert.Equal(t, "ConfigMap,Namespace", res.Task("narrowed").Get(kinds))
	assert.Equal(t, []any{other}, res.Task("absent").Get("pruned.*.name"))
	assert.Equal(t, []string{"bystander", "theirs"}, names(h, "configmaps"))
	assert.Equal(t, []string{"blog", "taken"}, names(h, "secrets"))
}

func TestPruneSetMakesItsNamespaceAndKinds(t *testing.T) {
	h := harness.New(t)
	home := h.Namespace + "-home"
	h.Vars["home"] = home
	h.WriteFile("app.yml", fmt.Sprintf("{apiVersion: %s, kind: Flange, metadata: {name: w}}\n%s---\n{kind: Namespace, metadata: {name: %s}}", widgetVersion(h), widgetsOfKind(h, "Flange"), home))
	h.WriteFile("less.yml", configMap("only"))
	res := h.Play(`
		- {name: "converges: app", kubego.core.k8s: {src: app.yml, namespace: "{{ home }}", prune_set: app}}
		- {name: "converges: less", kubego.core.k8s: {src: less.yml, namespace: "{{ home }}", prune_set: app, wait: true}}
		- {name: "converges: absent", kubego.core.k8s: {src: app.yml, namespace: "{{ home }}", prune_set: app, state: absent}}
	`)
	assert.Equal(t, []any{"Flange", "CustomResourceDefinition"}, res.Task("less").Get("pruned.*.kind"))
	assert.Equal(t, []any{"only"}, res.Task("absent").Get("pruned.*.name"))
}
