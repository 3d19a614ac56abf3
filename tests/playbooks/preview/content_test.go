package preview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// play wraps tasks, whose modules have the test's namespace by default.
func play(tasks string) string {
	return `
		- hosts: localhost
		  gather_facts: false
		  collections: [kubego.core]
		  module_defaults:
		    group/kubego.core.k8s: {namespace: "{{ ns }}"}
		  tasks:` + strings.ReplaceAll(tasks, "\n\t\t", "\n\t\t    ")
}

func enablePlan(h *harness.H) {
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", "plan.json"
}

func readPlan(h *harness.H) harness.Object { return h.ParseJSON(h.ReadFile("plan.json")) }

func planLines(h *harness.H) (lines []string) {
	plan := readPlan(h)
	for i := range plan.List("changes") {
		change := plan.Map(fmt.Sprint("changes.", i))
		lines = append(lines, fmt.Sprint(change.Text("action"), " ", change.Text("title"), " ", change.Get("fields.*.path")))
	}
	return lines
}

// previewThenRun holds a preview to its run: task by task, and in the plan. The tasks' own assertions must pass in both.
func previewThenRun(t *testing.T, h *harness.H, tasks string) (check *harness.Run, plan harness.Object) {
	t.Helper()
	enablePlan(h)
	check = h.Playbook(play(tasks), "--check").OK()
	plan, predicted := readPlan(h), planLines(h)
	assert.Equal(t, true, plan.Get("complete"), plan.Get("incomplete_reasons"))
	assert.Equal(t, statuses(h.Playbook(play(tasks)).OK()), statuses(check))
	assert.Equal(t, planLines(h), predicted)
	return check, plan
}

func TestLaterTasksSeeWhatEarlierOnesWouldWrite(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "blue")
	h.Kubectl("create", "configmap", "site", "--from-literal=maintenance=off")
	h.Apply(strings.NewReplacer("NAME", "old", "REPLICAS", "0", "LABEL", "old").Replace(deployment))
	h.WriteFile("web.yml", strings.NewReplacer("NAME", "web", "REPLICAS", "0", "LABEL", "web").Replace(deployment))
	h.WriteFile("moved.yml", strings.NewReplacer("NAME", "web", "REPLICAS", "0", "LABEL", "moved").Replace(deployment))
	_, plan := previewThenRun(t, h, `
		- k8s: {state: patched, kind: ConfigMap, name: blue, definition: {metadata: {labels: {role: retired}}}}
		- k8s: {state: absent, kind: ConfigMap, label_selectors: [role=retired]}
		- k8s_configmap: {name: site, data: {maintenance: "on"}}
		- assert: {that: "lookup('kubego.core.k8s', kind='ConfigMap', namespace=ns, resource_name='site').data.maintenance == 'on'"}
		- k8s_configmap: {name: site, data: {maintenance: "off"}}
		- k8s_secret: {name: db, data: {user: shop}, generate: [password]}
		- {k8s_info: {kind: Secret, field_selectors: [metadata.name=db]}, register: db}
		- k8s_configmap: {name: app, data: {user: "{{ db.resources[0].data.user | b64decode }}"}}
		- k8s_configmap: {name: app, data: {user: shop}}
		- k8s_secret: {name: db, data: {user: shop}, generate: [password]}
		- k8s: {src: web.yml, apply: true, server_side_apply: {field_manager: one}}
		- k8s: {src: web.yml, apply: true, server_side_apply: {field_manager: one}}
		- k8s_json_patch: {kind: Deployment, name: web, patch: [{op: test, path: /spec/revisionHistoryLimit, value: 10}, {op: replace, path: /spec/revisionHistoryLimit, value: 3}]}
		- k8s_scale: {kind: Deployment, label_selectors: ["!none"], replicas: 1, wait: false}
		- k8s_scale: {kind: Deployment, name: old, replicas: 0, current_replicas: 1, wait: false}
		- k8s: {src: web.yml, apply: true, server_side_apply: {field_manager: one, force_conflicts: true}}
		- k8s: {src: moved.yml, apply: true, recreate_on_immutable: true}
		- k8s_service: {name: web, ports: [{port: 80}]}
		- k8s_service: {name: web, ports: [{port: 80}], selector: {app: moved}}
		- k8s: {prune_set: shop, definition: [{kind: ConfigMap, metadata: {name: one}}, {kind: ConfigMap, metadata: {name: two}}]}
		- k8s: {prune_set: shop, definition: [{kind: ConfigMap, metadata: {name: two}}]}
		- {k8s_info: {kind: ConfigMap, field_selectors: [metadata.name!=kube-root-ca.crt]}, register: found}
		- assert: {that: "found.resources | map(attribute='metadata.name') == ['app', 'site', 'two']"}
	`)
	assert.NotContains(t, plan.JSON(), "unvalidated")
}

func TestLaterTasksSeeWhatAReleaseWouldBe(t *testing.T) {
	h := harness.New(t)
	writeChart(h, "app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {a: "{{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.a }}"}}`)
	h.Vars["shop"] = h.Namespace + "-shop"
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "--wait=false", "namespace/"+h.Namespace+"-shop") })
	tasks := strings.ReplaceAll(`
		- k8s: {kind: Namespace, name: SHOP}
		- k8s_configmap: {name: source, namespace: SHOP, data: {a: first}}
		- helm: {name: app, chart_ref: ./app, namespace: SHOP}
		- helm: {name: app, chart_ref: ./app, namespace: SHOP}
		- k8s_configmap: {name: source, namespace: SHOP, data: {a: second}}
		- helm: {name: app, chart_ref: ./app, namespace: SHOP}
		- {k8s_info: {kind: ConfigMap, name: copy, namespace: SHOP}, register: copied}
		- helm_rollback: {name: app, namespace: SHOP}
		- {helm_list: {namespace: SHOP}, register: listed}
		- assert: {that: ["copied.resources[0].data.a == 'second'", "listed.releases[0].revision == '3'"]}
		- helm: {name: app, namespace: SHOP, state: absent}
		- {k8s_info: {kind: Deployment, namespace: SHOP}, register: left}
		- assert: {that: "left.resources == []"}
	`, "SHOP", h.Namespace+"-shop")
	check, plan := previewThenRun(t, h, tasks)
	assert.Equal(t, true, plan.Get("changes.1.unvalidated"))
	assert.Contains(t, check.Output, "+ create  ConfigMap "+h.Namespace+"-shop/source (not validated)")
	for _, request := range check.Tasks[2].Requests() {
		assert.NotEqual(t, h.Namespace+"-shop", request.ObjectRef.Namespace, request)
	}
}

func TestAPreviewSaysWhatItCannotKnow(t *testing.T) {
	h := harness.New(t)
	enablePlan(h)
	h.WriteFile("web.yml", strings.NewReplacer("NAME", "web", "REPLICAS", "1", "LABEL", "web").Replace(deployment))
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}")
	t.Cleanup(func() { h.Kubectl("patch", "configmap", "held", "-p", `{"metadata": {"finalizers": null}}`) })
	h.Playbook(play(`
		- k8s: {src: web.yml}
		- k8s_json_patch: {kind: Deployment, name: web, patch: [{op: add, path: /metadata/annotations/team, value: shop}]}
		- {name: other pods, k8s: {state: absent, kind: Pod, label_selectors: [app=other]}}
		- {name: its pods, k8s: {state: absent, kind: Pod, label_selectors: [app=web]}}
		- {name: its revisions, k8s_rollback: {kind: Deployment, name: web, to_revision: 1}}
		- k8s: {state: absent, kind: ConfigMap, name: held}
		- {name: finalizer, k8s: {state: patched, kind: ConfigMap, name: held, definition: {metadata: {finalizers: null}}}}
		- k8s_configmap: {name: both, data: {a: predicted}}
		- name: real
		  check_mode: false
		  k8s_configmap: {name: both, data: {seen: "{{ query('kubego.core.k8s', kind='ConfigMap', namespace=ns, resource_name='both') | length }}"}}
	`), "--check").OK()
	assert.ElementsMatch(t, []string{"its pods", "its revisions", "finalizer", "real"}, readPlan(h).Strings("incomplete_reasons.*.task.name"))
	assert.Equal(t, map[string]any{"seen": "0"}, h.Get("configmap", "both").Get("data"))
}

func TestARealTaskThatFindsNothingToDoAfterAPredictedWriteMakesThePlanIncomplete(t *testing.T) {
	h := harness.New(t)
	enablePlan(h)
	writeChart(h, "plain", "")
	h.Playbook(play(`
		- {check_mode: false, k8s_configmap: {name: "{{ item }}", data: {a: real}}, loop: [changed, deleted, apart]}
		- {check_mode: false, helm: {namespace: "{{ ns }}", name: "{{ item }}", chart_ref: ./plain}, loop: [upgraded, uninstalled, apart]}
		- k8s_configmap: {name: changed, data: {a: predicted}}
		- k8s_configmap: {name: deleted, state: absent}
		- k8s_configmap: {name: created, data: {a: predicted}, labels: {new: "yes"}}
		- helm: {namespace: "{{ ns }}", name: upgraded, chart_ref: ./plain, values: {replicas: 2}}
		- helm: {namespace: "{{ ns }}", name: uninstalled, state: absent}
		- check_mode: false
		  block:
		    - {name: changed, k8s: {definition: [{kind: ConfigMap, metadata: {name: apart}}, {kind: ConfigMap, metadata: {name: changed}, data: {a: real}}]}}
		    - {name: deleted, k8s_configmap: {name: deleted, data: {a: real}}}
		    - {name: created, k8s: {state: absent, kind: ConfigMap, name: created}}
		    - {name: selected, k8s: {state: absent, kind: ConfigMap, label_selectors: [new]}}
		    - {name: upgraded, helm: {namespace: "{{ ns }}", name: upgraded, chart_ref: ./plain}}
		    - {name: uninstalled, helm: {namespace: "{{ ns }}", name: uninstalled, chart_ref: ./plain}}
		    - {name: another object, k8s_configmap: {name: apart, data: {a: real}}}
		    - {name: another selector, k8s: {state: absent, kind: ConfigMap, label_selectors: [old]}}
		    - {name: another release, helm: {namespace: "{{ ns }}", name: apart, chart_ref: ./plain}}
	`), "--check").OK()
	assert.ElementsMatch(t, []string{"changed", "deleted", "created", "selected", "upgraded", "uninstalled"}, readPlan(h).Strings("incomplete_reasons.*.task.name"))
}
