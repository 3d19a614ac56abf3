// Package nodes tests the modules for workloads, nodes and credentials.
package nodes

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

type args = map[string]any

// workload is a manifest whose pods go to the real node alone, whatever other Nodes the tests have made.
func workload(h *harness.H, kind, name, image, spec string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s, labels: {suite: %[5]s}}
spec: {
  selector: {matchLabels: {app: %[2]s}},
  template: {
    metadata: {labels: {app: %[2]s, suite: %[5]s}},
    spec: {nodeSelector: {kubernetes.io/hostname: %[6]s}, containers: [{name: main, image: %[3]s}]}},
  %[4]s}
---`, kind, name, image, spec, h.Namespace, h.NeedPods())
}

// spareNode makes a Node with no machine behind it and no taints. Its lease is kept fresh, or on a slow
// run the controller would taint it and mark its pods unready.
func spareNode(t *testing.T, h *harness.H) string {
	h.Apply(`{apiVersion: v1, kind: Node, metadata: {name: ` + h.Namespace + `}}`)
	h.Kubectl("patch", "node", h.Namespace, "-p", `{"spec": {"taints": null}}`)
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() {
		for {
			select {
			case <-t.Context().Done():
				return
			case now := <-time.After(20 * time.Second):
				lease := fmt.Sprintf("apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: %s}\nspec: {renewTime: %q}",
					h.Namespace, now.UTC().Format("2006-01-02T15:04:05.000000Z"))
				_, err := h.TryKubectl(lease, "apply", "--namespace=kube-node-lease", "-f", "-")
				assert.NoError(t, err)
			}
		}
	})
	t.Cleanup(func() {
		heartbeat.Wait()
		h.Kubectl("delete", "--namespace=kube-node-lease", "--ignore-not-found", "node/"+h.Namespace, "lease/"+h.Namespace)
	})
	return h.Namespace
}

// loseFirstAnswer gives a kubeconfig by which the first request of a method lands, but goes unanswered.
func loseFirstAnswer(h *harness.H, method string) string {
	var lost atomic.Bool
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == method && !lost.Swap(true) {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			harness.Drop()
		}
		pass.ServeHTTP(w, r)
	})
}

// deploymentArgs completes a module's arguments.
func deploymentArgs(h *harness.H, name string, more args) args {
	more["kind"], more["namespace"], more["name"] = "Deployment", h.Namespace, name
	return more
}

func succeeds(t *testing.T, h *harness.H, module string, with args) *harness.Result {
	t.Helper()
	result := h.Module(module, with)
	require.False(t, result.Failed(), result.Msg())
	return result
}

func refuses(t *testing.T, h *harness.H, module string, with args, words string) {
	t.Helper()
	result := h.Module(module, with)
	assert.True(t, result.Failed(), result.JSON())
	assert.False(t, result.Changed(), result.JSON())
	assert.Contains(t, result.Msg(), words)
}
