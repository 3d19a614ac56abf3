// Package exclusive has the tests that need the node to themselves. No other package may run beside it.
package exclusive

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func evictions(requests []harness.Request) []harness.Request {
	return slices.DeleteFunc(requests, func(r harness.Request) bool { return r.ObjectRef.Subresource != "eviction" })
}

func TestDrainRunningPods(t *testing.T) {
	h := harness.Serial(t)
	node := h.NeedPods()
	t.Cleanup(func() { h.Kubectl("uncordon", node) })
	for name, kind := range map[string]string{"db": "StatefulSet", "web": "Deployment", "agent": "DaemonSet"} {
		h.Apply(fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[2]s}},
			template: {metadata: {labels: {app: %[2]s, suite: %s}}, spec: {nodeSelector: {kubernetes.io/hostname: %s}, containers: [{name: main, image: nginx}]}}}}`,
			kind, name, h.Namespace, node))
	}
	for _, name := range []string{"statefulset/db", "deployment/web", "daemonset/agent"} {
		h.Kubectl("rollout", "status", "--timeout=2m", name)
	}
	orphaned := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.URL.Path, "/daemonsets/") {
			harness.Answer(w, http.StatusNotFound)
			return
		}
		pass.ServeHTTP(w, r)
	})
	refused := h.Module("k8s_drain", map[string]any{
		"name": node, "pod_selectors": "suite=" + h.Namespace, "kubeconfig": orphaned, "delete_options": map[string]any{"ignore_daemonsets": true},
	})
	assert.Equal(t, []bool{true, false}, []bool{refused.Failed(), refused.Changed()})
	assert.Contains(t, refused.Msg(), "force set to yes): "+h.Namespace+"/agent-")
	h.Vars["node"] = node
	res := h.Play(`
		- name: "fails: a DaemonSet"
		  kubego.core.k8s_drain: &node {name: "{{ node }}", pod_selectors: ["suite={{ ns }}"]}
		- name: "converges: drain"
		  kubego.core.k8s_drain: {<<: *node, delete_options: {ignore_daemonsets: true}}
		- name: left
		  kubego.core.k8s_info: {kind: Pod, namespace: "{{ ns }}", field_selectors: ["spec.nodeName={{ node }}"]}
		- name: "converges: uncordon"
		  kubego.core.k8s_drain: {name: "{{ node }}", state: uncordon}
	`)
	assert.Contains(t, res.Task("a DaemonSet").Msg(), "cannot delete DaemonSet-managed Pods")
	assert.Empty(t, harness.Writes(res.Task("a DaemonSet").Requests()))
	drained := res.Task("drain")
	assert.Equal(t, "node "+node+" marked unschedulable. 2 Pod(s) deleted from node.", drained.Get("result"))
	assert.Equal(t, drained.Get("pods"), drained.Check.Get("pods"))
	assert.Equal(t, drained.Get("diff"), drained.Check.Get("diff"))
	assert.Contains(t, drained.Text("diff.1.before"), h.Namespace+"/db-0")
	assert.Equal(t, []any{"agent"}, res.Task("left").Get("resources.*.metadata.labels.app"))

	require.Len(t, evictions(drained.Check.Requests()), 2)
	for _, request := range evictions(drained.Check.Requests()) {
		assert.True(t, request.IsDryRun(), request)
		assert.Equal(t, []any{"All"}, request.Body.Get("deleteOptions.dryRun"))
	}
	require.Len(t, evictions(drained.Requests()), 2)
	for _, request := range evictions(drained.Requests()) {
		assert.True(t, request.Body.Has("deleteOptions.preconditions.uid"))
		assert.False(t, request.Body.Has("deleteOptions.gracePeriodSeconds"), "each pod's own grace period applies")
	}
}
