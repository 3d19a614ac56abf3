package k8s_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestNullIsUnsetInATypedFieldAtAnyDepth(t *testing.T) {
	h := harness.New(t)
	tasks := ""
	for name, way := range ways {
		const container = "image: nginx, resources: {limits: {cpu: null, memory: 64Mi}}"
		h.WriteFile(name+".yml", workload("Deployment", name, "replicas: 0,", container))
		h.WriteFile(name+"-more.yml", workload("Deployment", name, "replicas: 0,", container+"}, {name: more, "+container))
		tasks += fmt.Sprintf(`
		- {name: "converges: %s", kubego.core.k8s: {src: %[1]s.yml, %s}}
		- {name: "converges: %[1]s adds", kubego.core.k8s: {src: %[1]s-more.yml, %[2]s}}`, name, way)
	}
	play(h, tasks)
	for name := range ways {
		limits := map[string]any{"memory": "64Mi"}
		assert.Equal(t, []any{limits, limits}, h.Get("deployment", name).Get("spec.template.spec.containers.*.resources.limits"), name)
	}
}

func TestNullIsDataInAFreeFormField(t *testing.T) {
	h := harness.New(t)
	h.Apply(widgets(h))
	h.AwaitCRD(widgetResource(h))
	const widget = "{apiVersion: %s, kind: Widget, metadata: {labels: {unset: null}}, spec: {limits: {cpu: null, memory: %s}, list: [{a: null, b: %[2]s}]}}"
	h.WriteFile("first.yml", fmt.Sprintf(widget, widgetVersion(h), "1Mi"))
	h.WriteFile("second.yml", fmt.Sprintf(widget, widgetVersion(h), "2Mi"))
	h.WriteFile("nulled.yml", fmt.Sprintf(widget, widgetVersion(h), "null"))
	tasks := ""
	for name, way := range ways {
		tasks += fmt.Sprintf(`
		- {name: "converges: %s", kubego.core.k8s: {src: first.yml, name: %[1]s, %s}}
		- {name: "converges: %[1]s edits", kubego.core.k8s: {src: second.yml, name: %[1]s, %[2]s}}
		- {name: "converges: %[1]s nulls", kubego.core.k8s: {src: nulled.yml, name: %[1]s, %[2]s}}`, name, way)
	}
	res := play(h, tasks)
	for name := range ways {
		assert.JSONEq(t, `{"limits": {"cpu": null, "memory": "2Mi"}, "list": [{"a": null, "b": "2Mi"}]}`, res.Task(name+" edits").Map("result.spec").JSON(), name)
		assert.False(t, res.Task(name).Has("result.metadata.labels.unset"), name)
	}
	assert.JSONEq(t, `{"cpu": null}`, res.Task("patch nulls").Map("result.spec.limits").JSON(), "in a plain patch a null removes a value")
	assert.JSONEq(t, `{"cpu": null, "memory": null}`, res.Task("apply nulls").Map("result.spec.limits").JSON())
}

func TestNullIsUnsetInAFieldThatACRDDeclares(t *testing.T) {
	h := harness.New(t)
	h.Apply(strings.Replace(widgets(h), "type: object,", "type: object, properties: {limits: {type: object, properties: {cpu: {type: integer}}}},", 1))
	awaitOpenAPI(t, h, widgetVersion(h))
	widget := "api_version: " + widgetVersion(h) + ", kind: Widget, name: w, " + ways["server"]
	succeeds(t, h, widget+", definition: {limits: {cpu: 1}}")
	nulled := converges(t, h, widget+", definition: {limits: null, free: null}")
	assert.False(t, nulled.Has("result.limits"))
	assert.True(t, nulled.Has("result.free"))
}

func TestBareAnnotationsAndLabelsAskForNothing(t *testing.T) {
	h := harness.New(t)
	manifest := workload("Deployment", "web", "replicas: 0,", "image: nginx")
	h.Apply(manifest)
	h.Kubectl("label", "deployment", "web", "theirs=x")
	h.Kubectl("rollout", "restart", "deployment/web")
	h.Kubectl("rollout", "status", "deployment/web")
	h.WriteFile("web.yml", strings.ReplaceAll(strings.Replace(manifest, "{name: web", "{name: web, labels: ", 1), "metadata: {", "metadata: {annotations: , "))
	res := play(h, `
		- {name: patch, kubego.core.k8s: {src: web.yml}}
		- {name: apply, kubego.core.k8s: {src: web.yml, apply: true}}
	`)
	assert.False(t, res.Task("patch").Changed())
	assert.False(t, res.Task("apply").Changed())
}

func TestDefinitionThatRenderedNothingIsOK(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("templates/empty.j2", "{% if false %}\nkind: ConfigMap\n{% endif %}\n")
	res := play(h, `
		- {name: alone, kubego.core.k8s: {definition: "{{ lookup('template', 'empty.j2') | from_yaml }}"}}
		- {name: with a kind, kubego.core.k8s: {kind: ConfigMap, definition: "{{ lookup('template', 'empty.j2') | from_yaml }}"}}
		- {name: absent, kubego.core.k8s: {state: absent, resource_definition: null}}
		- {name: "converges: with a name", kubego.core.k8s: {kind: ConfigMap, name: app, definition: null}}
	`)
	for _, name := range []string{"alone", "with a kind", "absent"} {
		assert.False(t, res.Task(name).Changed(), name)
	}
}

func TestFieldsThatAControllerFillsInAreKept(t *testing.T) {
	h := harness.New(t)
	bundle := base64.StdEncoding.EncodeToString([]byte(h.Admin.CA))
	all := map[string]string{"replace": "force: true", "patch": ways["patch"], "apply": ways["apply"], "server": ways["server"]}
	create, again := "", ""
	for name, way := range all {
		h.WriteFile(name+".yml", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %s-%s}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {name: none, namespace: none}}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s-%[2]s}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}
rules: []`, h.Namespace, name))
		create += fmt.Sprintf("\n\t\t- {kubego.core.k8s: {src: %s.yml, %s}}", name, way)
		again += fmt.Sprintf("\n\t\t- {name: %s, kubego.core.k8s: {src: %[1]s.yml, %s}}", name, way)
		t.Cleanup(func() { h.Kubectl("delete", "-f", name+".yml", "--ignore-not-found") })
	}
	play(h, create)
	for name := range all {
		h.Kubectl("patch", "validatingwebhookconfiguration", h.Namespace+"-"+name, "-p", fmt.Sprintf(`{"webhooks": [{"name": "a.example.com", "clientConfig": {"caBundle": %q}}]}`, bundle))
		h.Kubectl("wait", "clusterrole/"+h.Namespace+"-"+name, "--for=jsonpath={.rules[0].verbs}")
	}
	res := play(h, again+`
		- name: "converges: a patch clears it"
		  kubego.core.k8s: {kind: ValidatingWebhookConfiguration, name: "{{ ns }}-patch", state: patched, definition: {webhooks: [{name: a.example.com, clientConfig: {caBundle: null}}]}}
	`)
	assertNoWarnings(t, res)
	for name := range all {
		assert.False(t, res.Task(name).Changed(), name)
		assert.Equal(t, bundle, res.Task(name).Get("result.results.0.result.webhooks.0.clientConfig.caBundle"), name)
	}
}
