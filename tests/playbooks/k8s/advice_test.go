package k8s_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestCommonMistakesGetAdvice(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app"))
	res := play(h, `
		- {name: typo, kubego.core.k8s: {state: absent, kind: Deploymnt, name: web}}
		- {name: excused, kubego.core.k8s: {kind: ConfigMap, name: BAD_, continue_on_error: true}}
		- {name: nothing, kubego.core.k8s_info: {kind: Deployment, name: web, wait: true, wait_timeout: 1}}
		- {name: "fails: unquoted", kubego.core.k8s: {kind: ConfigMap, name: new, definition: {data: {a: 1}}}}
		- {name: "fails: unquoted in a patch", kubego.core.k8s: {kind: ConfigMap, name: app, definition: {data: {a: true}}}}
		- {name: "fails: plain", kubego.core.k8s: {kind: Secret, name: db, definition: {data: {password: not base64!}}}}
		- name: "fails: conflict"
		  kubego.core.k8s: {kind: ConfigMap, name: app, definition: {data: {a: "2"}}, apply: true, server_side_apply: {field_manager: new}}
	`)
	for name, want := range map[string]string{"typo": "Did you mean Deployment?", "excused": "ConfigMap " + h.Namespace + "/BAD_", "nothing": "/web matched within 1s"} {
		assert.Contains(t, warnings(res.Task(name)), want)
	}
	for name, want := range map[string]string{"unquoted": "quote a value", "unquoted in a patch": "quote a value", "plain": "goes in stringData", "conflict": "server_side_apply.adopt"} {
		assert.Contains(t, res.Task(name).Msg(), want)
	}
}
