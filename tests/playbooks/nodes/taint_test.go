package nodes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestTaint(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Kubectl("label", "node", node, "camelCase=kept")
	res := h.Play(`
		- name: "converges: add"
		  kubego.core.k8s_taint:
		    name: "{{ ns }}"
		    taints: [{key: a, value: 1, effect: NoSchedule}, {key: a, effect: NoExecute, timeAdded: "2024-01-02T03:04:05Z"}, {key: b, effect: NoSchedule}]
		- name: "converges: another value"
		  kubego.core.k8s_taint: {name: "{{ ns }}", taints: [{key: b, value: new, effect: NoSchedule}]}
		  register: tainted
		- name: its own result
		  kubego.core.k8s_taint: {name: "{{ ns }}", replace: true, taints: "{{ tainted.result.spec.taints }}"}
		- name: "converges: remove by key"
		  kubego.core.k8s_taint: {name: "{{ ns }}", state: absent, taints: [{key: a}]}
		- name: "converges: replace"
		  kubego.core.k8s_taint: {name: "{{ ns }}", replace: true, taints: [{key: c, effect: NoSchedule}]}
		- name: "converges: remove the last"
		  kubego.core.k8s_taint: {name: "{{ ns }}", state: absent, taints: [{key: c, effect: NoSchedule}]}
	`)
	added := res.Task("add")
	assert.Equal(t, []any{"a", "a", "b"}, added.Check.Get("diff.after.spec.taints.*.key"))
	assert.Equal(t, "v1", added.Get("result.api_version"))
	assert.Equal(t, "kept", added.Get("result.metadata.labels.camelCase"))
	assert.Equal(t, "2024-01-02T03:04:05+00:00", added.Get("result.spec.taints.1.time_added"))
	assert.Equal(t, []any{"1", nil, "new"}, res.Task("another value").Get("result.spec.taints.*.value"))
	assert.False(t, res.Task("its own result").Changed())
	assert.Equal(t, []any{"b"}, res.Task("remove by key").Get("result.spec.taints.*.key"))
	assert.Equal(t, []any{"c"}, res.Task("replace").Get("result.spec.taints.*.key"))
	assert.Empty(t, h.Get("node", node).List("spec.taints"))

	h.Kubectl("cordon", node)
	h.Kubectl("wait", "--timeout=2m", "node/"+node, "--for=jsonpath={.spec.taints[0].key}=node.kubernetes.io/unschedulable")
	assert.False(t, succeeds(t, h, "k8s_taint", args{"name": node, "replace": true, "taints": []args{}}).Changed(), "a cordon's taint stays")

	refuses(t, h, "k8s_taint", args{"name": "missing", "taints": []args{}}, "Node 'missing' has not been found.")
	refuses(t, h, "k8s_taint", args{"name": node, "taints": []args{{"key": "a"}}}, "needs an effect")
	refuses(t, h, "k8s_taint", args{"name": node, "taints": []args{{"key": "a b", "effect": "NoSchedule"}}}, "Invalid value")
}
