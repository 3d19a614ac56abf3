package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestCreatePatchReplace(t *testing.T) {
	h := harness.New(t)
	res := play(h, `
		- name: "converges: create"
		  kubego.core.k8s: {kind: cm, name: app, definition: {data: {a: "1", b: "2", unset: null}}}
		- name: "converges: patch"
		  kubego.core.k8s: {kind: configmaps, name: app, definition: {data: {a: "3"}}}
		- name: "converges: null removes"
		  kubego.core.k8s: {kind: ConfigMap, name: app, state: patched, merge_type: [merge], definition: {data: {b: null}}}
		- name: "converges: replace"
		  kubego.core.k8s: {kind: ConfigMap, name: app, force: true, definition: {data: {c: "4"}}}
		- name: "fails: stale version"
		  kubego.core.k8s: {kind: ConfigMap, name: app, definition: {metadata: {resourceVersion: "1"}, data: {x: "1"}}}
	`)
	assert.Equal(t, "create", res.Task("create").Get("method"))
	assert.Equal(t, "2", res.Task("create").Check.Get("diff.after.data.b"))
	patch := res.Task("patch")
	assert.Equal(t, "update", patch.Get("method"))
	header := "ConfigMap " + h.Namespace + "/app"
	assert.JSONEq(t, fmt.Sprintf(`{"before": {"data": {"a": "1"}}, "after": {"data": {"a": "3"}}, "before_header": %q, "after_header": %[1]q}`, header), patch.Map("diff").JSON())
	assert.Equal(t, patch.Get("diff"), patch.Check.Get("diff"))
	assert.JSONEq(t, `{"a": "3"}`, res.Task("null removes").Map("result.data").JSON())
	assert.Equal(t, "replace", res.Task("replace").Get("method"))
	assert.JSONEq(t, `{"c": "4"}`, h.Get("configmap", "app").Map("data").JSON())
	assert.Equal(t, "Conflict", res.Task("stale version").Get("reason"))
}

func TestOptionsThatLeaveAnObjectUnwritten(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app"))
	h.Kubectl("label", "configmap", "app", "tier=a")
	res := play(h, `
		- name: the definition wins over options
		  kubego.core.k8s: {kind: Secret, name: other, definition: {kind: ConfigMap, metadata: {name: app}}}
		- name: patched and missing
		  kubego.core.k8s: {kind: ConfigMap, name: missing, state: patched, apply: true}
		- name: filtered
		  kubego.core.k8s: {kind: ConfigMap, name: left-out, label_selectors: ["tier in (a, b)"]}
		- name: selectors and no name
		  kubego.core.k8s: {kind: ConfigMap, state: patched, label_selectors: [tier=a], definition: {data: {a: "2"}}}
	`)
	for _, task := range res.Tasks {
		assert.False(t, task.Changed(), task.Name)
	}
	assert.Contains(t, warnings(res.Task("patched and missing")), "name=missing' was not found")
	assert.Contains(t, res.Task("filtered").Msg(), "filtered by label_selectors")
	assert.Empty(t, res.Task("filtered").Warnings())
	assert.Regexp(t, "No ConfigMap was written.*patch_all", warnings(res.Task("selectors and no name")))
	assert.Equal(t, []string{"app"}, names(h, "configmaps"))
}

func TestObjectsThatAreCreatedOnEveryRun(t *testing.T) {
	res := play(harness.New(t), `
		- name: generated
		  kubego.core.k8s: {kind: Secret, generate_name: made-}
		- name: review
		  kubego.core.k8s:
		    definition: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, metadata: {name: ""}, spec: {resourceAttributes: {verb: get, resource: pods}}}
		- name: named review
		  kubego.core.k8s: {api_version: authentication.k8s.io/v1, kind: TokenReview, name: mine, definition: {spec: {token: nonsense}}}
	`)
	assert.Regexp(t, "^made-.{5}$", res.Task("generated").Get("result.metadata.name"))
	assert.Equal(t, true, res.Task("review").Get("result.status.allowed"))
	assert.Equal(t, "create", res.Task("named review").Get("method"))
}

func TestAppendHash(t *testing.T) {
	h := harness.New(t)
	res := play(h, `
		- name: "converges: hashed"
		  kubego.core.k8s: {kind: ConfigMap, name: app, append_hash: true, definition: {data: {a: "1", b: "é<"}}}
		- name: hash misses stringData
		  kubego.core.k8s: {kind: Secret, name: app, append_hash: true, definition: {stringData: {a: "1"}}}
	`)
	assert.Contains(t, warnings(res.Task("hash misses stringData")), "does not cover stringData")
	assert.Equal(t, []string{"app-8fbtcmgg4h"}, names(h, "configmaps"))
}

func TestWhatTheServerRewritesIsUnchanged(t *testing.T) {
	h := harness.New(t)
	for name, way := range ways {
		h.WriteFile(name+".yml", workload("Deployment", name, "replicas: 0,", "image: nginx, resources: {requests: {cpu: 0.5}}")+fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: hunter2}}
---
{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {type: NodePort, ports: [{port: 80}]}}
`, name))
		written := converges(t, h, "src: "+name+".yml, "+way)
		assert.Len(t, written.List("diff"), 3, name)
		assertNeverWarned(t, written)
	}
}

// assertRefusals takes arguments of k8s, each with a pattern for its failure's message.
func assertRefusals(t *testing.T, h *harness.H, refusals map[string]string) {
	t.Helper()
	for args, want := range refusals {
		result := fails(t, h, args)
		assert.Regexp(t, want, result.Msg(), args)
		assert.False(t, result.Changed(), args)
	}
}

func TestValueOfTheWrongTypeIsNamed(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("text.yml", workload("Deployment", "text", `replicas: "3",`, "image: nginx"))
	h.Apply(workload("Deployment", "web", "replicas: 0,", "image: nginx"))
	const edit = "kind: Deployment, name: web, definition: {spec: {replicas: '3'}}"
	assertRefusals(t, h, map[string]string{
		"src: text.yml":        "Failed to create object: Deployment " + h.Namespace + "/text: .*spec.replicas",
		edit:                   "Failed to patch object: Deployment " + h.Namespace + "/web: .{0,99}spec.replicas",
		edit + ", apply: true": "Failed to apply object: .*spec.replicas",
	})
}

func TestUnknownFieldWarnsOrFailsAsValidateSays(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("typo.yml", workload("Deployment", "typo", "replicas: 0, pasued: true,", "image: nginx"))
	const unknown = `unknown field "spec.pasued"`
	assertRefusals(t, h, map[string]string{"src: typo.yml, validate: {strict: true, fail_on_error: true}": unknown})
	assert.Equal(t, []string{"Deployment " + h.Namespace + "/typo: " + unknown}, succeeds(t, h, "src: typo.yml").Warnings())
	assertRefusals(t, h, map[string]string{"src: typo.yml, validate: {fail_on_error: true}": unknown})
	assert.Equal(t, []string{"validate.version has no effect: the API server validates by its own version."},
		succeeds(t, h, "src: typo.yml, validate: {strict: false, version: '1.30'}").Warnings())
}

func TestObjectThatCannotBeAddressed(t *testing.T) {
	h := harness.New(t)
	assertRefusals(t, h, map[string]string{
		"api_version: extensions/v1beta1, kind: Deployment, name: x":                              "Failed to find exact match for extensions/v1beta1.Deployment.*serves Deployment as apps/v1",
		"kind: Deploymnet, name: x":                                                               "did you mean Deployment",
		"definition: {metadata: {name: x}}":                                                       "has no kind",
		"kind: ConfigMap, definition: {metadata: {name: 123}}":                                    "metadata.name must be a string",
		"kind: ConfigMap, name: ../secrets/x, state: absent":                                      "is not a valid name",
		"_ansible_check_mode: true, kind: ConfigMap, name: x, namespace: " + h.Namespace + "-not": `-not" not found`,
	})
}

func TestTaskNeedsExactlyOneSource(t *testing.T) {
	assertRefusals(t, harness.New(t), map[string]string{
		"":                                    "give a definition",
		"src: app.yml, definition: {kind: X}": `mutually exclusive: resource_definition\|src`,
	})
}
