package install

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestVerboseOutputHoldsNoSecretAndRegisterDoes(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		const password = "swordfish-9"
		encoded := base64.StdEncoding.EncodeToString([]byte(password))
		h.Vars["password"] = password
		h.Kubectl("create", "serviceaccount", "app")
		h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
		h.WriteFile("chart/templates/all.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: chart}, stringData: {password: "{{ .Values.password }}"}}`)
		run := h.Play(`
			- module_defaults:
			    kubego.core.k8s_info: &db {kind: Secret, name: db, namespace: "{{ ns }}"}
			    kubego.core.helm: &release {name: app, namespace: "{{ ns }}"}
			  block:
			    - {name: k8s, kubego.core.k8s: {<<: *db, apply: true, definition: {stringData: {password: "{{ password }}"}}}}
			    - {name: patch, kubego.core.k8s_json_patch: {<<: *db, patch: [{op: add, path: /metadata/labels, value: {a: b}}]}}
			    - kubego.core.k8s_secret: {name: other, namespace: "{{ ns }}", data: {password: "{{ password }}"}}
			    - {name: info, kubego.core.k8s_info: {}}
			    - {name: loop, kubego.core.k8s_info: {}, loop: [1, 2]}
			    - {name: until, kubego.core.k8s_info: {}, register: read, until: read.attempts | default(0) > 1, retries: 2, delay: 0}
			    - {name: async, kubego.core.k8s_info: {}, async: 120, poll: 1}
			    - {name: helm, kubego.core.helm: {chart_ref: ./chart, values: &values {password: "{{ password }}"}}}
			    - kubego.core.helm: {chart_ref: ./chart, values: {<<: *values, more: 1}}
			    - kubego.core.helm_rollback: *release
			    - kubego.core.helm_test: *release
			    - kubego.core.helm_list: {namespace: "{{ ns }}"}
			    - {name: helm_info, kubego.core.helm_info: *release}
			    - {name: template, kubego.core.helm_template: {chart_ref: ./chart, values: *values}}
			    - {name: token, kubego.core.k8s_token: {name: app, namespace: "{{ ns }}"}}
			    - kubego.core.kubeconfig: {path: config, users: [{name: app, user: {token: "{{ password }}"}}]}
			    - kubego.core.k8s: {<<: *db, state: absent}
			    - {name: plain, kubego.core.k8s_info: {kind: ServiceAccount, name: app}}
			    - {name: registered, assert: {quiet: true, that: ["read.resources[0].data.password | b64decode == password"]}}
		`, "-vvv")

		for _, secret := range []string{password, encoded, run.Task("token").Text("token")} {
			assert.NotContains(t, run.Output, secret)
		}
		for task, path := range map[string]string{"k8s": "result", "patch": "result", "info": "resources.0", "async": "resources.0"} {
			assert.Equal(t, encoded, run.Task(task).Get(path+".data.password"), task)
			assert.NotContains(t, run.Task(task).JSON(), "_kubego", task)
		}
		assert.Equal(t, password, run.Task("helm").Get("status.values.password"))
		assert.Contains(t, run.Task("template").Text("stdout"), password)
		assert.Contains(t, run.Output, "FAILED - RETRYING")
		assert.Regexp(t, `(?m)^\+\s+"?a"?: "?b`, run.Output, "--diff goes on")
		assert.Contains(t, run.Output, `"kind": "ServiceAccount"`, "other results are printed")
	})
}

func TestVerboseSSHPrintsNoSecret(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.Kubectl("create", "secret", "generic", "db", "--from-literal=password=swordfish-9")
		s := startTarget(t, h, "", "")
		run := s.playbook(map[string]map[string]any{"remote": {"ansible_python_interpreter": "/usr/bin/python3"}}, `
			- hosts: targets
			  gather_facts: false
			  tasks:
			    - {name: read, kubego.core.k8s_info: &db {kind: Secret, name: db, namespace: "{{ ns }}", kubeconfig: `+s.kubeconfig+`}}
			    - {name: async, kubego.core.k8s_info: *db, async: 120, poll: 1}
		`).OK()

		encoded := base64.StdEncoding.EncodeToString([]byte("swordfish-9"))
		assert.NotContains(t, run.Output, encoded)
		for _, task := range []string{"read", "async"} {
			assert.Equal(t, encoded, run.Task(task).Get("resources.0.data.password"), task)
		}
	})
}

// Ansible prints a failed result at any verbosity, whatever the result asks for.
func TestFailedResultsHoldNoSecret(t *testing.T) {
	h := harness.New(t)
	h.Vars["password"] = "swordfish-9"
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
	h.WriteFile("chart/templates/secret.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ .Values.password }}"}}`)
	h.WriteFile("chart/templates/bad.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Values.name }}"}}`)
	run := h.Play(`
		- module_defaults:
		    kubego.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: ./chart}
		  block:
		    - kubego.core.helm: {values: {password: "{{ password }}", name: valid}}
		    - {name: "fails: upgrade", kubego.core.helm: {values: {password: "{{ password }}", name: Not_Valid}}}
		    - {name: "fails: rollback", kubego.core.helm_rollback: {name: app, namespace: "{{ ns }}", revision: 9}}
		    - name: "fails: read"
		      kubego.core.k8s_info: &wait {kind: Secret, name: db, namespace: "{{ ns }}", wait: true, wait_timeout: 1, wait_condition: {type: Never}}
		    - {name: "fails: write", kubego.core.k8s: {<<: *wait, definition: {data: {more: YQ==}}}}
	`, "-vvv")

	assert.NotContains(t, run.Output, "swordfish-9")
	assert.NotContains(t, run.Output, base64.StdEncoding.EncodeToString([]byte("swordfish-9")))
}
