package k8s_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestDeleteByName(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("app", 2) + workload("Deployment", "web", "replicas: 0,", "image: nginx"))
	res := play(h, `
		- {name: "converges: bare kind", kubego.core.k8s: {state: absent, kind: Deployment, name: web, wait: true}}
		- name: "converges: with options"
		  kubego.core.k8s: {state: absent, kind: ConfigMap, name: app-0, delete_options: {gracePeriodSeconds: 0, propagationPolicy: Background}}
		- name: "fails: precondition"
		  kubego.core.k8s: {state: absent, kind: ConfigMap, name: app-1, delete_options: {preconditions: {uid: other}}}
	`)
	assert.Equal(t, []string{"app-1"}, names(h, "configmaps"))
	assert.Nil(t, h.Get("deployment", "web"))
	assert.Equal(t, "delete", res.Task("bare kind").Get("method"))
	assert.Equal(t, "1", res.Task("with options").Check.Get("diff.before.data.a"))
	assert.Equal(t, 0, harness.Writes(res.Task("with options").Requests())[0].Body.Get("gracePeriodSeconds"))
	assert.Equal(t, "Conflict", res.Task("precondition").Get("reason"))
}

func TestDeleteBySelectorOrKind(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMaps("app", 4) + `---
{apiVersion: v1, kind: Secret, metadata: {name: one}}
---
{apiVersion: v1, kind: Secret, metadata: {name: two}}`)
	h.Kubectl("label", "configmap", "app-1", "app-2", "tier=old")
	h.Kubectl("label", "configmap", "app-3", "owner="+h.Namespace)
	res := h.Play(`
		- {name: "converges: selector", kubego.core.k8s: {state: absent, namespace: "{{ ns }}", kind: ConfigMap, label_selectors: [tier=old]}}
		- {name: "converges: selector anywhere", kubego.core.k8s: {state: absent, kind: ConfigMap, label_selectors: ["owner={{ ns }}"]}}
		- {name: "converges: all", kubego.core.k8s: {state: absent, namespace: "{{ ns }}", kind: Secret, delete_all: true}}
	`)
	assert.Equal(t, []string{"app-0"}, names(h, "configmaps"))
	assert.Empty(t, names(h, "secrets"))
	assert.Equal(t, []any{"app-1", "app-2"}, res.Task("selector").Get("result.*.details.name"))
	assert.Equal(t, []any{"one", "two"}, res.Task("all").Get("result.results.*.result.details.name"))
}

func TestDeleteOfAnObjectWithAFinalizer(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}")
	const held = "kind: ConfigMap, name: held, "
	converges(t, h, held+"state: absent")
	assert.Regexp(t, "(?s)Timed out waiting on resource.*held by finalizers: example.com/hold", fails(t, h, held+"state: absent, wait: true, wait_timeout: 1").Msg())
	assert.Contains(t, warnings(succeeds(t, h, held)), "is being deleted")
	succeeds(t, h, held+"wait: true, definition: {metadata: {finalizers: null}}")
	assert.Empty(t, names(h, "configmaps"))
}

func TestDeleteThatDoesNotSayWhichObjectDeletesNothing(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app"))
	for args, warning := range map[string]string{
		"name: app, label_selectors: [tier=old]": "",
		"name: app, namespace: null":             "never guesses the namespace",
		"delete_all: true, namespace: null":      "never guesses the namespace",
		"":                                       "give a name",
		"label_selectors: ['']":                  "",
		"delete_all: true, definition: ''":       "",
	} {
		result := succeeds(t, h, "state: absent, kind: ConfigMap, "+args)
		assert.False(t, result.Changed(), args)
		assert.Contains(t, warnings(result), warning, args)
	}
	assert.Equal(t, []string{"app"}, names(h, "configmaps"))
}

func TestDeleteOfAKindThatIsNotServed(t *testing.T) {
	h := harness.New(t)
	assert.False(t, succeeds(t, h, "state: absent, api_version: none.example.com/v1, kind: Nonesuch, name: x").Changed())
	assert.Contains(t, fails(t, h, "state: absent, api_version: apps/v1beta2, kind: Deployment, name: x").Msg(), "apps/v1")
}

func TestAggregatedAPIDown(t *testing.T) {
	h := harness.Private(t)
	h.Apply(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.down.example.com},
  spec: {group: down.example.com, version: v1beta1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: none, namespace: default}}}`)
	h.Kubectl("wait", "--for=condition=Available=False", "apiservice/v1beta1.down.example.com")
	h.WriteFile("web.yml", workload("Deployment", "web", "replicas: 0,", "image: nginx"))
	res := play(h, `
		- {name: create, kubego.core.k8s: {src: web.yml}}
		- {name: bare kind, kubego.core.k8s_info: {kind: deploy}}
		- {name: unknown kind, kubego.core.k8s: {state: absent, api_version: none.example.com/v1, kind: Nonesuch, name: x}}
		- {name: "fails: absent", kubego.core.k8s: {state: absent, api_version: down.example.com/v1beta1, kind: Nonesuch, name: x}}
		- {name: "fails: read", kubego.core.k8s_info: {api_version: down.example.com/v1beta1, kind: Nonesuch}}
		- name: "fails: served"
		  kubego.core.k8s_info: {kind: APIService, name: v1beta1.down.example.com, wait: true, wait_strategy: all, wait_timeout: 0}
	`)
	assert.Len(t, res.Task("bare kind").List("resources"), 1)
	assert.Equal(t, "Service Unavailable", res.Task("absent").Get("reason"))
	assert.Contains(t, res.Task("served").Msg(), "ServiceNotFound")
}
