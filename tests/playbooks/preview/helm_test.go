package preview

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestHelmCheckModeAsksTheServer(t *testing.T) {
	h := harness.New(t)
	writeChart(h, "plain", "")
	writeChart(h, "hooked", `
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: none.invalid/none}]}}}
`)
	h.Vars["reader"] = h.ServiceAccountKubeconfig(`[{apiGroups: ["", apps], resources: [secrets, deployments], verbs: [get, list]}]`)
	run := h.Play(`
		- {name: "fails: type", kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}", values: {replicas: three}}}
		- {name: "fails: namespace", kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}-none"}}
		- {name: install, check_mode: false, kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}"}}
		- {name: valid, kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}", values: {replicas: 2}}}
		- {name: "fails: immutable", kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}", values: {label: two}}}
		- {name: "fails: forced", kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}", values: {label: two}, force: true}}
		- {name: reader, kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}", values: {replicas: 3}, kubeconfig: "{{ reader }}"}}
		- {name: hook, kubego.core.helm: {name: web, chart_ref: ./hooked, namespace: "{{ ns }}", values: {label: two}}}
		- {name: remove, kubego.core.helm: {name: web, namespace: "{{ ns }}", state: absent}}
		- {name: anew, kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}", values: {label: two}}}
	`, "--check")
	assert.Contains(t, run.Task("type").Msg(), "replicas")
	assert.Contains(t, run.Task("namespace").Msg(), "set create_namespace")
	alone := h.Play(`[{name: alone, check_mode: true, kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}-none"}}]`).Task("alone")
	assert.True(t, alone.Changed())
	assert.Contains(t, fmt.Sprint(alone.Warnings()), "Unless an earlier task creates it")
	assert.Empty(t, run.Task("valid").Warnings())
	assert.Contains(t, run.Task("immutable").Msg(), "immutable")
	assert.Contains(t, run.Task("forced").Msg(), "immutable")
	assert.Contains(t, warnings(run.Task("hook")), "a hook runs first")
	assert.Contains(t, warnings(run.Task("reader")), "rights of a real write")
	assert.True(t, run.Task("reader").Changed())
	assert.True(t, run.Task("anew").Changed())
}
