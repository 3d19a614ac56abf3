// Package preview tests --check across the tasks of a run, and Helm's dry runs.
package preview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: REPLICAS
  selector: {matchLabels: {app: LABEL}}
  template:
    metadata: {labels: {app: LABEL}}
    spec: {containers: [{name: main, image: none.invalid/none}]}
`

// writeChart writes a chart with a Deployment, and any further template.
func writeChart(h *harness.H, name, extra string) string {
	template := strings.NewReplacer("NAME", `"{{ .Release.Name }}"`, "REPLICAS", "{{ .Values.replicas }}", "LABEL", "{{ .Values.label }}").Replace(deployment)
	h.WriteFile(name+"/templates/all.yaml", template+"---\n"+extra)
	h.WriteFile(name+"/values.yaml", "{replicas: 0, label: one}")
	return strings.TrimSuffix(h.WriteFile(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}"), "/Chart.yaml")
}

func statuses(run *harness.Run) (all []string) {
	for _, task := range run.Tasks {
		all = append(all, fmt.Sprint(task.Name, ": ", task.Status, ", changed: ", task.Changed()))
	}
	return all
}

func warnings(result *harness.Result) string { return strings.Join(result.Warnings(), "\n") }

func TestPreviewOfAProjectOnAnEmptyClusterMatchesItsRun(t *testing.T) {
	h := harness.New(t)
	t.Cleanup(func() {
		_, _ = h.TryKubectl("", "delete", "--wait=false", "namespace/"+h.Namespace+"-a", "namespace/"+h.Namespace+"-b", "crd/widgets."+h.Namespace+".test")
	})
	writeChart(h, "cache", `{{ if .Capabilities.APIVersions.Has "`+h.Namespace+`.test/v1/Widget" }}
{apiVersion: `+h.Namespace+`.test/v1, kind: Widget, metadata: {name: from-chart}}
{{ end }}`)
	h.WriteFile("roles/app/files/web.yml", strings.NewReplacer("NAME", "web", "REPLICAS", "0", "LABEL", "web").Replace(deployment))
	h.WriteFile("roles/base/tasks/main.yml", `
- {name: namespace, no_log: true, kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-a"}}
- name: crd
  kubego.core.k8s:
    definition:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: "widgets.{{ ns }}.test"}
      spec:
        group: "{{ ns }}.test"
        scope: Namespaced
        names: {kind: Widget, plural: widgets}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
- {name: account, kubego.core.k8s: {kind: ServiceAccount, name: app, namespace: "{{ ns }}"}}
`)
	h.WriteFile("roles/app/tasks/main.yml", `
- {name: namespace again, kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-a"}}
- name: set
  kubego.core.k8s: {src: web.yml, namespace: "{{ ns }}-a", apply: true, wait: true, prune_set: app}
  notify: restart
- {name: widget, kubego.core.k8s: {api_version: "{{ ns }}.test/v1", kind: Widget, name: one, namespace: "{{ ns }}-a"}}
- name: pod
  kubego.core.k8s:
    definition:
      kind: Pod
      metadata: {name: one, namespace: "{{ ns }}"}
      spec: {serviceAccountName: app, schedulerName: none, containers: [{name: main, image: none.invalid/none}]}
- {name: token, kubego.core.k8s_token: {name: app, namespace: "{{ ns }}"}}
- {name: service, kubego.core.k8s_service: {name: web, namespace: "{{ ns }}-a", ports: [{port: 80}]}}
- {name: chart, kubego.core.helm: {name: cache, chart_ref: ./cache, namespace: "{{ ns }}-a"}}
- {name: chart with namespace, kubego.core.helm: {name: other, chart_ref: ./cache, namespace: "{{ ns }}-b", create_namespace: true}}
- {name: beside the chart, kubego.core.k8s: {kind: ConfigMap, name: one, namespace: "{{ ns }}-b"}}
- {name: wait, kubego.core.k8s_info: {kind: Deployment, name: cache, namespace: "{{ ns }}-a", wait: true}}
- {name: scale, kubego.core.k8s_scale: {kind: Deployment, name: cache, namespace: "{{ ns }}-a", replicas: 1, wait: false}}
- name: patch
  kubego.core.k8s_json_patch: {kind: Service, name: web, namespace: "{{ ns }}-a", patch: [{op: add, path: /metadata/labels, value: {a: b}}]}
- name: patched
  kubego.core.k8s: {state: patched, kind: Deployment, name: web, namespace: "{{ ns }}-a", definition: {metadata: {labels: {a: b}}}}
- {name: delete new, kubego.core.k8s: {state: absent, kind: ConfigMap, name: one, namespace: "{{ ns }}-b"}}
- {name: delete old, kubego.core.k8s: {state: absent, kind: ConfigMap, name: old, namespace: "{{ ns }}"}}
- {name: delete old again, kubego.core.k8s: {state: absent, kind: ConfigMap, name: old, namespace: "{{ ns }}"}}
- {name: read old, kubego.core.k8s_info: {kind: ConfigMap, name: old, namespace: "{{ ns }}"}}
- {name: create old, kubego.core.k8s: {kind: ConfigMap, name: old, namespace: "{{ ns }}"}}
- {name: uninstall, kubego.core.helm: {name: other, namespace: "{{ ns }}-b", state: absent}}
`)
	h.WriteFile("roles/app/handlers/main.yml", `[{name: restart, kubego.core.k8s_rollout: {kind: Deployment, name: web, namespace: "{{ ns }}-a", state: restarted}}]`)
	h.Kubectl("create", "configmap", "old")
	const playbook = `[{hosts: localhost, gather_facts: false, roles: [base, app]}]`

	// The harness fails a task in check mode that leaves a write in the audit log.
	check := h.Playbook(playbook, "--check", "--diff", "-v").OK()
	run := h.Playbook(playbook).OK()

	assert.Equal(t, statuses(run), statuses(check))
	require.Len(t, check.Tasks, 23)
	assert.NotContains(t, check.Output, "_kubego")
	assert.Contains(t, warnings(check.Task("set")), "does not create Namespace "+h.Namespace+"-a, so the server could not validate")
	assert.Equal(t, "Widget", check.Task("widget").Get("diff.after.kind"))
	assert.Contains(t, check.Task("chart").JSON(), "from-chart")
	assert.Contains(t, warnings(check.Task("wait")), "to read or wait for")
	assert.Empty(t, check.Task("read old").List("resources"))
}

func TestPreviewStillFailsWhatTheRunWould(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "old")
	run := h.Play(`
		- {name: namespace, kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-a"}}
		- {name: namesake, kubego.core.k8s: {kind: ConfigMap, name: "{{ ns }}-b", namespace: "{{ ns }}"}}
		- {name: "fails: no task creates it", kubego.core.k8s: {kind: ConfigMap, name: one, namespace: "{{ ns }}-b"}}
		- {name: "fails: real", check_mode: false, kubego.core.k8s: {kind: ConfigMap, name: one, namespace: "{{ ns }}-a"}}
		- {name: "fails: wrong type", kubego.core.k8s: {kind: ConfigMap, name: one, namespace: "{{ ns }}-a", definition: {data: [1]}}}
		- {name: delete, kubego.core.k8s: {state: absent, kind: Namespace, name: "{{ ns }}"}}
		- {name: "fails: deleted namespace", kubego.core.k8s: {kind: ConfigMap, name: old, namespace: "{{ ns }}"}}
	`, "--check")
	assert.Contains(t, run.Task("no task creates it").Msg(), "not found")
	assert.Contains(t, run.Task("real").Msg(), "not found")
	assert.Contains(t, run.Task("deleted namespace").Msg(), "an earlier task would delete Namespace")
}

func TestPreviewSharesWhatManyForksWouldCreate(t *testing.T) {
	h := harness.New(t)
	h.Playbook(`
		- hosts: all
		  gather_facts: false
		  tasks:
		    - kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-{{ inventory_hostname }}"}
		    - kubego.core.k8s: {kind: ConfigMap, name: one, namespace: "{{ ns }}-h{{ (inventory_hostname[1] | int + 1) % 4 }}"}
	`, "--check", "-i", "h0,h1,h2,h3", "-c", "local", "-f", "4").OK()
}
