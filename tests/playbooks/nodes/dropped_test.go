package nodes

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// resetByWebhook installs a mutating webhook that puts back the old value at a path in each update of the test's
// objects. A dry run on the canary, one of those objects, shows when the webhook is in force.
func resetByWebhook(t *testing.T, h *harness.H, resources, path, canary string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review harness.Object
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&review))
		patch, err := json.Marshal([]args{{"op": "add", "path": "/" + strings.ReplaceAll(path, ".", "/"), "value": review.Get("request.oldObject." + path)}})
		assert.NoError(t, err)
		if review.Has("request.object.metadata.labels.canary") {
			patch = []byte(`[{"op": "add", "path": "/metadata/labels/canary", "value": "seen"}]`)
		}
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(args{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
			"response": args{"uid": review.Get("request.uid"), "allowed": true, "patchType": "JSONPatch", "patch": patch}}))
	}))
	t.Cleanup(server.Close)
	h.Apply(fmt.Sprintf(`---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: reset.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %[2]q, caBundle: %[3]s}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: [%[4]s]}]
  matchConditions: [{name: own, expression: "'%[1]s' in [request.name, has(request.namespace) ? request.namespace : '']"}]`,
		h.Namespace, server.URL, base64.StdEncoding.EncodeToString([]byte(harness.Certificate(server))), resources))
	t.Cleanup(func() { h.Kubectl("delete", "mutatingwebhookconfiguration", h.Namespace) })
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		// kubectl label would print its own copy of the object, and not the server's answer.
		label, err := h.TryKubectl("", "patch", canary, "-p", `{"metadata": {"labels": {"canary": "new"}}}`, "--dry-run=server", "-o=jsonpath={.metadata.labels.canary}")
		require.NoError(t, err)
		assert.Equal(t, "seen", label)
	}, time.Minute, 50*time.Millisecond)
}

// refusesDroppedWrite runs a module in check mode and for real.
func refusesDroppedWrite(t *testing.T, h *harness.H, module string, with args, words string) {
	t.Helper()
	for _, checkMode := range []bool{true, false} {
		with["_ansible_check_mode"] = checkMode
		result := h.Module(module, with)
		assert.True(t, result.Failed(), "%s: %s", module, result.JSON())
		assert.Contains(t, result.Msg(), words, module)
	}
}

func TestWorkloadWriteThatAWebhookUndoesFails(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0"))
	rollOut(h, "deployment/web", "redis")
	resetByWebhook(t, h, "deployments, deployments/scale", "spec", "deployment/web")
	web := func(more args) args {
		return deploymentArgs(h, "web", more)
	}
	refusesDroppedWrite(t, h, "k8s_scale", web(args{"replicas": 2}), "accepted 2 replicas but stored 0")
	refusesDroppedWrite(t, h, "k8s_rollout", web(args{"state": "paused"}), "left spec.paused unchanged")
	refusesDroppedWrite(t, h, "k8s_rollout", web(args{"state": "restarted"}), "restartedAt unchanged")
	refusesDroppedWrite(t, h, "k8s_rollback", web(args{}), "spec.template.spec.containers[0].image")
}

func TestRollbackThatAWebhookPartlyUndoesWarns(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0"))
	rollOut(h, "deployment/web", "redis")
	resetByWebhook(t, h, "deployments", image, "deployment/web")
	result := succeeds(t, h, "k8s_rollback", args{"kind": "Deployment", "namespace": h.Namespace, "name": "web"})
	assert.True(t, result.Changed())
	assert.Contains(t, strings.Join(result.Warnings(), "\n"), "left spec.template.spec.containers[0].image unchanged")
}

func TestNodeWriteThatAWebhookUndoesFails(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Kubectl("taint", "node", node, "old:NoSchedule")
	h.Apply(boundPod(node, "bare", "", ""))
	resetByWebhook(t, h, "nodes", "spec", "node/"+node)
	refusesDroppedWrite(t, h, "k8s_taint", args{"name": node, "taints": []args{{"key": "new", "effect": "NoSchedule"}}}, "stored other taints")
	refusesDroppedWrite(t, h, "k8s_taint", args{"name": node, "taints": []args{{"key": "old"}}, "state": "absent"}, "stored other taints")
	refusesDroppedWrite(t, h, "k8s_drain", args{"name": node, "state": "cordon"}, "left spec.unschedulable unchanged")
	refusesDroppedWrite(t, h, "k8s_drain", args{"name": node, "delete_options": args{"force": true}}, "left spec.unschedulable unchanged")
	assert.Equal(t, []string{"bare"}, podNames(h), "pods must not be evicted from a node that would take them back")
}

func TestRolloutsKeepListsWhoseKeysRepeat(t *testing.T) {
	t.Parallel()
	const container = "spec.template.spec.containers.0"
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		t.Run(kind, func(t *testing.T) {
			h := harness.New(t)
			version := func(lists string) harness.Object {
				// kubectl does not try again if the controller writes between its read and its write.
				manifest := workload(h, kind, "dns", "nginx, "+lists, "replicas: 0")
				require.EventuallyWithT(t, func(t *assert.CollectT) {
					_, err := h.TryKubectl(manifest, "replace", "-f", "-")
					assert.NoError(t, err)
				}, time.Minute, 50*time.Millisecond)
				h.Kubectl("wait", "--timeout=2m", kind+"/dns", fmt.Sprint("--for=jsonpath={.status.observedGeneration}=", h.Get(kind, "dns").Get("metadata.generation")))
				return h.Get(kind, "dns").Map(container)
			}
			h.Apply(workload(h, kind, "dns", "nginx", "replicas: 0"))
			first := version(`ports: [{containerPort: 53, name: udp, protocol: UDP}, {containerPort: 53, name: tcp}], env: [{name: A, value: a}, {name: A, value: b}]`)
			version(`ports: [{containerPort: 53, name: other}, {containerPort: 53, protocol: SCTP}], env: [{name: A, value: c}, {name: B}, {name: A, value: d}]`)
			warnings := succeeds(t, h, "k8s_rollback", args{"kind": kind, "namespace": h.Namespace, "name": "dns"}).Warnings()
			require.Len(t, warnings, 1, "only the API server's own, and none of a dropped write")
			assert.Contains(t, warnings[0], `hides previous definition of "A"`)
			assert.Equal(t, first, h.Get(kind, "dns").Map(container))
			succeeds(t, h, "k8s_rollout", args{"kind": kind, "namespace": h.Namespace, "name": "dns", "state": "restarted"})
			assert.Equal(t, first, h.Get(kind, "dns").Map(container))
		})
	}
}
