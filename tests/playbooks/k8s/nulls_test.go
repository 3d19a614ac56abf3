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
	for name, way := range ways {
		const container = "image: nginx, resources: {limits: {cpu: null, memory: 64Mi}}"
		for _, containers := range []string{container, container + "}, {name: more, " + container} {
			converges(t, h, way+", src: "+h.WriteFile("web.yml", workload("Deployment", name, "replicas: 0,", containers)))
		}
		limits := map[string]any{"memory": "64Mi"}
		assert.Equal(t, []any{limits, limits}, h.Get("deployment", name).Get("spec.template.spec.containers.*.resources.limits"), name)
	}
}

func TestNullIsDataInAFreeFormField(t *testing.T) {
	h := harness.New(t)
	h.Apply(widgets(h))
	h.AwaitCRD(widgetResource(h))
	const widget = "{apiVersion: %s, kind: Widget, metadata: {labels: {unset: null}}, spec: {limits: {cpu: null, memory: %s}, list: [{a: null, b: %[2]s}]}}"
	// In a plain patch a null removes a value.
	nulled := map[string]string{"patch": `{"cpu": null}`, "apply": `{"cpu": null, "memory": null}`}
	for name, way := range ways {
		write := func(memory string) *harness.Result {
			return converges(t, h, way+", name: "+name+", src: "+h.WriteFile("widget.yml", fmt.Sprintf(widget, widgetVersion(h), memory)))
		}
		assert.False(t, write("1Mi").Has("result.metadata.labels.unset"), name)
		assert.JSONEq(t, `{"limits": {"cpu": null, "memory": "2Mi"}, "list": [{"a": null, "b": "2Mi"}]}`, write("2Mi").Map("result.spec").JSON(), name)
		if limits := write("null").Map("result.spec.limits"); nulled[name] != "" {
			assert.JSONEq(t, nulled[name], limits.JSON(), name)
		}
	}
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
	assert.False(t, succeeds(t, h, "src: web.yml").Changed())
	assert.False(t, succeeds(t, h, "src: web.yml, apply: true").Changed())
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
		succeeds(t, h, "src: "+name+".yml, "+way)
		t.Cleanup(func() { h.Kubectl("delete", "-f", name+".yml", "--ignore-not-found") })
	}
	for name, way := range all {
		h.Kubectl("patch", "validatingwebhookconfiguration", h.Namespace+"-"+name, "-p", fmt.Sprintf(`{"webhooks": [{"name": "a.example.com", "clientConfig": {"caBundle": %q}}]}`, bundle))
		h.Kubectl("wait", "--timeout=2m", "clusterrole/"+h.Namespace+"-"+name, "--for=jsonpath={.rules[0].verbs}")
		again := succeeds(t, h, "src: "+name+".yml, "+way)
		assert.False(t, again.Changed(), name)
		assert.Empty(t, again.Warnings(), name)
		assert.Equal(t, bundle, again.Get("result.results.0.result.webhooks.0.clientConfig.caBundle"), name)
	}
	assert.Empty(t, converges(t, h, "kind: ValidatingWebhookConfiguration, state: patched, name: "+h.Namespace+"-patch, "+
		"definition: {webhooks: [{name: a.example.com, clientConfig: {caBundle: null}}]}").Warnings())
}
