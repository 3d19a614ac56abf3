package pods

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each host has a task of its own, whose requests are held from some point on until all have printed a line.
func TestProgressOfAReleaseADrainACopyAndABatch(t *testing.T) {
	h := startWeb(t, "1", "")
	node := h.Namespace
	t.Cleanup(func() { h.Kubectl("delete", "node", node, "--ignore-not-found") })
	h.Apply(`{apiVersion: v1, kind: Node, metadata: {name: ` + node + `}, spec: {unschedulable: true}}` + "\n" +
		pod("drained", "labels: {}", "nodeName: "+node+", containers: [{name: main, image: pause}]"))
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
	h.WriteFile("chart/templates/account.yaml", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: shop}\n")

	released := make(chan struct{})
	var creations atomic.Int32
	config := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		ends := func(suffix string) bool { return strings.HasSuffix(r.URL.Path, suffix) }
		if ends("/serviceaccounts") || ends("/eviction") || ends("/exec") ||
			ends("/configmaps") && r.Method == http.MethodPost && !r.URL.Query().Has("dryRun") && creations.Add(1) == 2 {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		pass.ServeHTTP(w, r)
	})
	process := h.StartPlaybook(`
- hosts: all
  gather_facts: false
  connection: local
  strategy: free
  tasks:
    - kubego.core.helm: {kubeconfig: "{{ config }}", namespace: "{{ ns }}", name: shop, chart_ref: ./chart}
      when: inventory_hostname == 'release'
    - kubego.core.k8s_drain: {kubeconfig: "{{ config }}", name: "{{ ns }}", delete_options: {force: true}}
      when: inventory_hostname == 'drain'
    - kubego.core.k8s_cp: {kubeconfig: "{{ config }}", namespace: "{{ ns }}", pod: deployment/web, content: text, remote_path: /copy}
      when: inventory_hostname == 'copy'
    - kubego.core.k8s:
        kubeconfig: "{{ config }}"
        namespace: "{{ ns }}"
        definition:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: first}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: second}}
      when: inventory_hostname == 'batch'
`, "-i", "release,drain,copy,batch,", "-e", "config="+config)

	lines := []string{
		"[release] release " + h.Namespace + "/shop: installing (",
		"[drain] node " + node + ": removing 1 pods (",
		": copying to /copy, 0.0 MiB so far (",
		"[batch] 1 of 2 objects done (",
	}
	for _, line := range lines {
		process.AwaitOutput(line)
	}
	close(released)
	run := process.Wait().OK()
	for _, line := range lines {
		assert.Equal(t, 1, strings.Count(run.Stderr, line), "%s is printed once, on standard error", line)
	}
}
