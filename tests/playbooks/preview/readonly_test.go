package preview

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// platform has objects of many kinds, with fields that the server defaults, respells or drops.
func platform(t *testing.T, h *harness.H) string {
	text, err := os.ReadFile("testdata/platform.yml")
	require.NoError(t, err)
	t.Cleanup(func() {
		_, _ = h.TryKubectl("", "delete", "--wait=false", "crd,clusterrole,storageclass,priorityclass,validatingwebhookconfiguration", "-l", "test="+h.Namespace)
	})
	return strings.ReplaceAll(string(text), "UNIQUE", h.Namespace)
}

func assertOnlyReads(t *testing.T, run *harness.Run) {
	t.Helper()
	for _, task := range run.Tasks {
		for _, request := range task.Requests() {
			assert.Contains(t, []string{"get", "list"}, request.Verb, request)
		}
	}
}

func TestAReadOnlyPreviewOfAConvergedClusterIsEmpty(t *testing.T) {
	for way, task := range map[string]string{
		"patch":       `k8s: {src: all.yml}`,
		"merge":       `k8s: {src: all.yml, merge_type: merge}`,
		"apply":       `k8s: {src: all.yml, apply: true, prune_set: all}`,
		"server-side": `k8s: {src: all.yml, apply: true, server_side_apply: {field_manager: ci}}`,
		"helm":        `helm: {name: all, namespace: "{{ ns }}", chart_ref: ./chart, repair_drift: true}`,
	} {
		t.Run(way, func(t *testing.T) {
			h := harness.New(t)
			enablePlan(h)
			write := func(objects string) {
				crd, rest, _ := strings.Cut(objects, "\n---\n")
				h.WriteFile("all.yml", objects)
				h.WriteFile("chart/crds/crd.yaml", crd)
				h.WriteFile("chart/templates/all.yaml", rest)
			}
			objects := platform(t, h)
			if way == "merge" {
				// A merge patch of their lists would change what cannot change.
				objects, _, _ = strings.Cut(objects, "\n---\n# Immutable")
			}
			write(objects)
			h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: all, version: 1.0.0}")
			playbook := play("\n\t\t- " + task)
			preview := func() []string {
				assertOnlyReads(t, h.Playbook(playbook, "--check", "-e", "kubego_read_only=true").OK())
				assert.Equal(t, true, readPlan(h).Get("complete"))
				return planLines(h)
			}
			run := func() []string {
				h.Playbook(playbook).OK()
				return planLines(h)
			}
			predicted := preview()
			assert.Equal(t, run(), predicted)
			assert.Empty(t, preview())

			write(strings.NewReplacer("cpu: 0.5", "cpu: 0.25", "hostNetwork: false", "automountServiceAccountToken: false", "port: 5432", "port: 5433", "size: 1", "size: 2").Replace(objects))
			predicted = preview()
			plan := readPlan(h)
			for i := range plan.List("changes") {
				change := plan.Map(fmt.Sprint("changes.", i))
				assert.Equal(t, change.Text("subject.type") == "object", change.Has("unvalidated"), change.Text("title"))
			}
			assert.Equal(t, run(), predicted)
			assert.Equal(t, plan.Get("changes.*.fields"), readPlan(h).Get("changes.*.fields"))
		})
	}
}

func TestReadOnlyRefusesEveryWriteAndCommand(t *testing.T) {
	h := harness.New(t)
	writeChart(h, "plain", "")
	h.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: one}, spec: {schedulerName: none, containers: [{name: main, image: none.invalid/none}]}}`)
	h.Env["KUBEGO_READ_ONLY"] = "true"
	run := h.Play(`
		- {name: read, kubego.core.k8s_info: {kind: Pod, namespace: "{{ ns }}"}}
		- {name: "fails: create", kubego.core.k8s_configmap: {name: app, namespace: "{{ ns }}", data: {a: b}}}
		- {name: "fails: delete", kubego.core.k8s: {state: absent, kind: Pod, name: one, namespace: "{{ ns }}"}}
		- {name: "fails: install", kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}"}}
		- {name: "fails: token", kubego.core.k8s_token: {name: default, namespace: "{{ ns }}"}}
		- {name: "fails: exec", kubego.core.k8s_exec: {pod: one, namespace: "{{ ns }}", command: id}}
		- name: "fails: raw"
		  raw: id
		  ignore_unreachable: true
		  vars: {ansible_connection: kubego.core.kubectl, ansible_kubectl_pod: one, ansible_kubectl_namespace: "{{ ns }}"}
		- {name: copy, check_mode: true, kubego.core.k8s_cp: {pod: one, namespace: "{{ ns }}", content: text, remote_path: /file}}
		- {name: forward, check_mode: true, kubego.core.k8s_port_forward: {target: one, namespace: "{{ ns }}", port: 80}}
		- {name: "fails: no namespace", check_mode: true, kubego.core.k8s_configmap: {name: app, namespace: "{{ ns }}-typo", data: {a: b}}}
	`)
	for _, name := range []string{"create", "delete", "install", "token", "exec", "raw"} {
		assert.Contains(t, run.Task(name).Msg(), "kubego_read_only is set", name)
		assert.False(t, run.Task(name).Changed(), name)
	}
	assert.Contains(t, warnings(run.Task("forward")), "kubego_read_only is set")
	assert.Contains(t, run.Task("no namespace").Msg(), "not found")
	assertOnlyReads(t, run)
}
