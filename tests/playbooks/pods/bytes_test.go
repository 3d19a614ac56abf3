package pods

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestBytesThatAreNotUTF8AreCarriedOrRefused(t *testing.T) {
	h := start(t, "")
	h.Vars["encoded"] = "AP/+gEFCw6k="
	for _, h.Ansible = range harness.Ansibles() {
		run := h.Play(`
			- module_defaults:
			    kubego.core.k8s_cp: &app {namespace: "{{ ns }}", pod: app}
			    kubego.core.k8s_exec: *app
			  block:
			    - {name: content, kubego.core.k8s_cp: {content: "{{ encoded | b64decode }}", remote_path: /tmp/content}}
			    - {name: tagged, kubego.core.k8s_cp: {content: !!binary AP/+gEFCw6k=, remote_path: /tmp/tagged}}
			    - {name: stdin, kubego.core.k8s_exec: {command: base64, stdin: "{{ encoded | b64decode }}"}}
			    - {name: "fails: argv", kubego.core.k8s_exec: {argv: [echo, "{{ '/w==' | b64decode }}"]}}
			    - name: "fails: patch"
			      kubego.core.k8s_json_patch: {kind: Pod, name: app, namespace: "{{ ns }}", patch: [{op: add, path: /a, value: "{{ encoded | b64decode }}"}]}
			    - name: "fails: values"
			      kubego.core.helm_template: {chart_ref: chart, values: {a: ["{{ encoded | b64decode }}"]}}
		`)

		assert.Equal(t, "AP/+gEFCw6k=\nAP/+gEFCw6k=", inApp(h, "cd /tmp; base64 content; base64 tagged; rm content tagged"), h.Ansible)
		assert.Equal(t, "AP/+gEFCw6k=\n", run.Task("stdin").Text("stdout"), h.Ansible)
		for _, option := range []string{"argv", "patch", "values"} {
			assert.Contains(t, run.Task(option).Msg(), option+"' holds bytes that are not UTF-8", h.Ansible)
		}
	}
}
