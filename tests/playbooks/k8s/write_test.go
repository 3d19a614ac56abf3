package k8s_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const lastApplied = "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration"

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
		- name: the definition wins over options
		  kubego.core.k8s: {kind: Secret, name: other, definition: {kind: ConfigMap, metadata: {name: app}}}
		- name: patched and missing
		  kubego.core.k8s: {kind: ConfigMap, name: missing, state: patched, apply: true}
		- name: generated
		  kubego.core.k8s: {kind: Secret, generate_name: made-}
		- name: review
		  kubego.core.k8s:
		    definition: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, metadata: {name: ""}, spec: {resourceAttributes: {verb: get, resource: pods}}}
		- name: named review
		  kubego.core.k8s: {api_version: authentication.k8s.io/v1, kind: TokenReview, name: mine, definition: {spec: {token: nonsense}}}
		- name: filtered
		  kubego.core.k8s: {kind: ConfigMap, name: left-out, label_selectors: ["tier in (a, b)"]}
		- name: "fails: stale version"
		  kubego.core.k8s: {kind: ConfigMap, name: app, definition: {metadata: {resourceVersion: "1"}, data: {x: "1"}}}
		- name: "converges: hashed"
		  kubego.core.k8s: {kind: ConfigMap, name: app, append_hash: true, definition: {data: {a: "1", b: "é<"}}}
		- name: hash misses stringData
		  kubego.core.k8s: {kind: Secret, name: app, append_hash: true, definition: {stringData: {a: "1"}}}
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
	assert.False(t, res.Task("the definition wins over options").Changed())
	assert.False(t, res.Task("patched and missing").Changed())
	assert.Contains(t, warnings(res.Task("patched and missing")), "name=missing' was not found")
	assert.Regexp(t, "^made-.{5}$", res.Task("generated").Get("result.metadata.name"))
	assert.Equal(t, true, res.Task("review").Get("result.status.allowed"))
	assert.Equal(t, "create", res.Task("named review").Get("method"))
	assert.Contains(t, res.Task("filtered").Msg(), "filtered by label_selectors")
	assert.Equal(t, "Conflict", res.Task("stale version").Get("reason"))
	assert.Contains(t, warnings(res.Task("hash misses stringData")), "does not cover stringData")
	assert.Equal(t, []string{"app", "app-8fbtcmgg4h"}, names(h, "configmaps"))
}

func TestWhatTheServerRewritesIsUnchanged(t *testing.T) {
	h := harness.New(t)
	tasks := ""
	for name, how := range map[string]string{"patch": "force: false", "apply": "apply: true", "server": "apply: true, server_side_apply: {field_manager: test}"} {
		h.WriteFile(name+".yml", workload("Deployment", name, "replicas: 0,", "image: nginx, resources: {requests: {cpu: 0.5}}")+fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: hunter2}}
---
{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {type: NodePort, ports: [{port: 80}]}}
`, name))
		tasks += fmt.Sprintf("\n\t\t- {name: 'converges: %s', kubego.core.k8s: {src: %[1]s.yml, %s}}", name, how)
	}
	res := play(h, tasks+`
		- name: "converges: named port"
		  kubego.core.k8s: {kind: Service, name: named, definition: {spec: {ports: [{name: http, port: 80}]}}}
		- name: "converges: renumbered"
		  kubego.core.k8s: {kind: Service, name: named, definition: {spec: {ports: [{name: http, port: 81}]}}}
		- name: "fails: strategic only"
		  kubego.core.k8s: {kind: Service, name: named, merge_type: [strategic-merge], definition: {spec: {ports: [{name: http, port: 82}]}}}
	`)
	assert.Len(t, res.Task("apply").List("diff"), 3)
	assert.Equal(t, []any{81}, h.Get("service", "named").Get("spec.ports.*.port"))
	assert.Equal(t, "Unprocessable Entity", res.Task("strategic only").Get("reason"))
}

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

func TestListsWhoseKeyRepeats(t *testing.T) {
	h := harness.New(t)
	const udp, tcp = "{name: dns, port: 53, protocol: UDP}", "{name: dns-tcp, port: 53"
	for i, step := range [][2]string{
		{udp, "{name: A, value: '1'}, {name: A, value: '2'}"},
		{udp + ", " + tcp + "}", "{name: A, value: '1'}, {name: B, value: b}, {name: A, value: '2'}"},
		{udp + ", " + tcp + ", targetPort: 1053}", "{name: A, value: '1'}, {name: B, value: b}, {name: A, value: '3'}"},
	} {
		h.WriteFile(fmt.Sprint(i, ".yml"), fmt.Sprintf("{kind: Service, spec: {ports: [%s]}}\n", step[0])+strings.Replace(
			workload("Deployment", "dns", "replicas: 0,", "image: nginx, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}], env: ["+step[1]+"]"),
			"metadata: {name: dns}\n", "", 1))
	}
	var tasks string
	for _, way := range []string{"patch", "apply"} {
		tasks += strings.NewReplacer("WAY", way, "APPLY", fmt.Sprint(way == "apply")).Replace(`
		- {name: "converges: WAY 0", kubego.core.k8s: {src: 0.yml, name: WAY, apply: APPLY}}
		- kubego.core.k8s: {kind: Deployment, name: WAY, definition: {spec: {template: {spec: {containers: [{name: app, env: [{name: THEIRS}]}, {name: sidecar, image: pause}]}}}}}
		- {name: "converges: WAY 1", kubego.core.k8s: {src: 1.yml, name: WAY, apply: APPLY}}
		- {name: "converges: WAY 2", kubego.core.k8s: {src: 2.yml, name: WAY, apply: APPLY}}`)
	}
	res := play(h, tasks+`
		- {name: "converges: removes", kubego.core.k8s: {src: 0.yml, name: apply, apply: true}}
	`)
	const app = "result.results.1.result.spec.template.spec.containers."
	for _, way := range []string{"patch", "apply"} {
		last := res.Task(way + " 2")
		assert.Equal(t, []any{"UDP", "TCP"}, last.Get("result.results.0.result.spec.ports.*.protocol"), way)
		assert.Equal(t, []any{53, 1053}, last.Get("result.results.0.result.spec.ports.*.targetPort"), way)
		assert.Equal(t, []any{"app", "sidecar"}, last.Get(app+"*.name"), way)
		assert.Equal(t, []any{"UDP", "TCP"}, last.Get(app+"0.ports.*.protocol"), way)
		assert.Equal(t, []any{"THEIRS", "A", "B", "A"}, last.Get(app+"0.env.*.name"), way)
		assert.Regexp(t, `"A","value":"1".*"A","value":"3"`, last.Map(app+"0").JSON(), way)
	}
	assert.Equal(t, []any{"UDP"}, h.Get("service", "apply").Get("spec.ports.*.protocol"))
	assert.Equal(t, []any{"THEIRS", "A", "A"}, res.Task("removes").Get(app+"0.env.*.name"))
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

func TestSecretValuesStayOutOfDiffsAndErrors(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: first-marker, gone: second-marker, same: third-marker}}")
	h.Vars["new"], h.Vars["same"] = "fourth-marker", "third-marker"
	res := play(h, `
		- name: "converges: change"
		  kubego.core.k8s: {kind: Secret, name: db, apply: true, definition: {stringData: {password: "{{ new }}", same: "{{ same }}"}}}
		- name: "fails: not base64"
		  kubego.core.k8s: {kind: Secret, name: db, definition: {data: {password: "{{ new }}!"}}}
		- name: "fails: wrong type"
		  kubego.core.k8s: {kind: Secret, name: db, definition: {immutable: "yes please", stringData: {x: "{{ new }}"}}}
		- name: "fails: unknown field"
		  kubego.core.k8s: {kind: Secret, name: db, validate: {fail_on_error: true}, definition: {nonsense: 1}}
		- name: "fails: a dictionary for a value"
		  kubego.core.k8s: {kind: Secret, name: db, apply: true, server_side_apply: {field_manager: x}, definition: {stringData: {x: {inner: "{{ new }}"}}}}
		- name: "converges: delete"
		  kubego.core.k8s: {kind: Secret, name: db, state: absent}
	`)
	change := res.Task("change")
	assert.JSONEq(t, `{"password": "******** (before)", "gone": "********"}`, change.Map("diff.before.data").JSON())
	assert.JSONEq(t, `{"password": "******** (after)"}`, change.Map("diff.after.data").JSON())
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte("fourth-marker")), change.Get("result.data.password"))
	for _, task := range res.Tasks {
		delete(task.Object, "result")
		for _, marker := range []string{"first-marker", "second-marker", "third-marker", "fourth-marker"} {
			assert.NotContains(t, task.JSON()+res.Output, marker, task.Name)
			assert.NotContains(t, task.JSON()+res.Output, base64.RawStdEncoding.EncodeToString([]byte(marker)), task.Name)
		}
	}
}

func TestHiddenFields(t *testing.T) {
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
		  kubego.core.k8s: {src: many.yml, hidden_fields: [data]}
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

func TestBadObjects(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("text.yml", workload("Deployment", "text", `replicas: "3",`, "image: nginx"))
	h.WriteFile("typo.yml", workload("Deployment", "typo", "replicas: 0, pasued: true,", "image: nginx"))
	res := play(h, `
		- {name: "fails: text for a number", kubego.core.k8s: {src: text.yml}}
		- {name: "fails: strict", kubego.core.k8s: {src: typo.yml, validate: {strict: true, fail_on_error: true}}}
		- {name: typo, kubego.core.k8s: {src: typo.yml}}
		- {name: "fails: strict patch", kubego.core.k8s: {src: typo.yml, validate: {fail_on_error: true}}}
		- {name: lax, kubego.core.k8s: {src: typo.yml, validate: {strict: false, version: "1.30"}}}
		- {name: "fails: text in a patch", kubego.core.k8s: {kind: Deployment, name: typo, definition: {spec: {replicas: "3"}}}}
		- {name: "fails: text in an apply", kubego.core.k8s: {kind: Deployment, name: typo, apply: true, definition: {spec: {replicas: "3"}}}}
		- {name: "fails: old version", kubego.core.k8s: {api_version: extensions/v1beta1, kind: Deployment, name: x}}
		- {name: "fails: misspelt kind", kubego.core.k8s: {kind: Deploymnet, name: x}}
		- {name: "fails: no kind", kubego.core.k8s: {definition: {metadata: {name: x}}}}
		- {name: "fails: number for a name", kubego.core.k8s: {kind: ConfigMap, definition: {metadata: {name: 123}}}}
		- {name: "fails: path for a name", kubego.core.k8s: {kind: ConfigMap, name: ../secrets/x, state: absent}}
		- {name: "fails: nothing", kubego.core.k8s: {}}
		- {name: "fails: both", kubego.core.k8s: {src: typo.yml, definition: {kind: X}}}
		- {name: "fails: missing namespace", check_mode: true, kubego.core.k8s: {kind: ConfigMap, name: x, namespace: "{{ ns }}-not"}}
	`)
	for task, want := range map[string]string{
		"text for a number": "Failed to create object: Deployment " + h.Namespace + "/text: .*spec.replicas",
		"strict":            `unknown field "spec.pasued"`,
		"strict patch":      `unknown field "spec.pasued"`,
		"text in a patch":   "Failed to patch object: Deployment " + h.Namespace + "/typo: .{0,99}spec.replicas",
		"text in an apply":  "Failed to apply object: .*spec.replicas",
		"old version":       "Failed to find exact match for extensions/v1beta1.Deployment.*serves Deployment as apps/v1",
		"misspelt kind":     "did you mean Deployment",
		"no kind":           "has no kind",
		"number for a name": "metadata.name must be a string",
		"path for a name":   "is not a valid name",
		"nothing":           "give a definition",
		"both":              `mutually exclusive: resource_definition\|src`,
		"missing namespace": "-not\" not found",
	} {
		assert.Regexp(t, want, res.Task(task).Msg())
		assert.False(t, res.Task(task).Changed(), task)
	}
	assert.Equal(t, []string{"Deployment " + h.Namespace + `/typo: unknown field "spec.pasued"`}, res.Task("typo").Warnings())
	assert.Equal(t, []string{"validate.version has no effect: the API server validates by its own version."}, res.Task("lax").Warnings())
}

func TestRecreateOnImmutable(t *testing.T) {
	h := harness.New(t)
	h.Apply(job("migrate", "echo one") + workload("Deployment", "web", "replicas: 0,", "image: nginx") + `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen}, immutable: true, data: {a: "1"}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`)
	uid := h.Get("deployment", "web").Get("metadata.uid")
	h.WriteFile("job.yml", job("migrate", "echo two"))
	res := play(h, `
		- {name: "fails: without the option", kubego.core.k8s: {src: job.yml}}
		- {name: "converges: job", kubego.core.k8s: {src: job.yml, recreate_on_immutable: true}}
		- {name: "fails: unchanged under force", kubego.core.k8s: {src: job.yml, force: true, recreate_on_immutable: true}}
		- name: "converges: config"
		  kubego.core.k8s: {kind: ConfigMap, name: frozen, apply: true, recreate_on_immutable: true, definition: {immutable: true, data: {a: "2"}}}
		- name: "fails: typo in the selector"
		  kubego.core.k8s:
		    kind: Deployment
		    name: web
		    recreate_on_immutable: true
		    definition: {spec: {selector: {matchLabels: {app: wbe}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: nginx}]}}}}
		- name: "fails: misspelt field"
		  kubego.core.k8s: {kind: ConfigMap, name: frozen, recreate_on_immutable: true, definition: {immutable: true, data: {a: "3"}, dtaa: {b: "3"}}}
		- name: "fails: another cause"
		  kubego.core.k8s: {kind: Deployment, name: web, recreate_on_immutable: true, definition: {spec: {replicas: -1}}}
		- name: "fails: claim"
		  kubego.core.k8s: {kind: pvc, name: data, recreate_on_immutable: true, definition: {spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Mi}}}}}
	`)
	assert.Regexp(t, "^Failed to patch object: .{0,200}spec.template cannot change in place: set recreate_on_immutable", res.Task("without the option").Msg())
	assert.Contains(t, res.Task("unchanged under force").Msg(), "use apply in place of force")
	assert.Equal(t, "recreate", res.Task("job").Get("method"))
	assert.Contains(t, res.Task("job").Check.Map("diff.after").JSON(), "echo two")
	assert.Contains(t, h.Get("job", "migrate").JSON(), "echo two")
	for _, request := range harness.Writes(res.Task("job").Requests()) {
		if request.Verb == "delete" {
			assert.NotEmpty(t, request.Body.Get("preconditions.uid"))
		}
	}
	assert.Contains(t, res.Task("typo in the selector").Msg(), "was not recreated")
	assert.Contains(t, res.Task("misspelt field").Msg(), "dtaa")
	assert.Equal(t, "2", h.Get("configmap", "frozen").Get("data.a"))
	assert.Equal(t, uid, h.Get("deployment", "web").Get("metadata.uid"))
	assert.Contains(t, res.Task("claim").Msg(), "never deletes a PersistentVolumeClaim")
	assert.False(t, h.Get("pvc", "data").Has("metadata.deletionTimestamp"))
}
