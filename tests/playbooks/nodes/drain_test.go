package nodes

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// boundPod is the manifest of a pod that stays as it is on a spare node, and goes at once when deleted.
func boundPod(node, name, metadata, spec string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: %s, %s}
spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [{name: main, image: nginx}], %s}
---`, name, metadata, node, spec)
}

func podNames(h *harness.H) []string {
	return strings.Fields(h.Kubectl("get", "pods", "-o=jsonpath={.items[*].metadata.name}"))
}

func TestDrainRules(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	const scratch = "volumes: [{name: scratch, emptyDir: {}}]"
	owned := func(kind, apiVersion string) string {
		uid := h.Get("node", node).Text("metadata.uid")
		return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]", apiVersion, kind, node, uid)
	}
	h.Apply(boundPod(node, "bare", "", "") + boundPod(node, "local", owned("Node", "v1"), scratch) + boundPod(node, "done", "", scratch) +
		boundPod(node, "mirror", "annotations: {kubernetes.io/config.mirror: x}", "") + boundPod(node, "daemon", owned("DaemonSet", "example.com/v1"), ""))
	h.Kubectl("patch", "pod", "done", "--subresource=status", "-p", `{"status": {"phase": "Succeeded"}}`)
	res := h.Play(`
		- name: "fails: no option allows it"
		  kubego.core.k8s_drain: {name: "{{ ns }}"}
		- name: "converges: cordon"
		  kubego.core.k8s_drain: {name: "{{ ns }}", state: cordon}
		- name: "converges: drain"
		  kubego.core.k8s_drain:
		    name: "{{ ns }}"
		    delete_options: {force: true, delete_emptydir_data: true, ignore_daemonsets: true, terminate_grace_period: 0, wait_timeout: 0}
	`)
	assert.Regexp(t, `force set to yes\): \S+/bare\. .*local storage.*: \S+/local\. .*DaemonSet-managed.*: \S+/daemon\.$`, res.Task("no option allows it").Msg())
	assert.Equal(t, "node "+node+" already marked unschedulable.", res.Task("cordon").Again.Get("result"))
	assert.Len(t, res.Task("drain").Warnings(), 4)
	assert.Equal(t, []string{"daemon", "mirror"}, podNames(h))

	refuses(t, h, "k8s_drain", args{"name": "missing"}, "Node missing not found.")
	refuses(t, h, "k8s_drain", args{"name": node, "kubeconfig": h.ServiceAccountKubeconfig("[]")}, "cannot list the pods of node")
}

func TestADrainRefusesAProtectedPodBeforeAnyWrite(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Apply(boundPod(node, "plain", "", "") + boundPod(node, "store", `annotations: {kubego.core/protect: "true"}`, ""))
	for _, checkMode := range []bool{true, false} {
		refuses(t, h, "k8s_drain", args{"name": node, "delete_options": args{"force": true}, "_ansible_check_mode": checkMode}, "cannot delete protected Pods")
	}
	assert.Empty(t, harness.Writes(h.Requests()))
	assert.Equal(t, []string{"plain", "store"}, podNames(h))
}

// protectByBudget makes the pods with the label guarded=yes ready, under a budget that lets none go.
func protectByBudget(h *harness.H, pods ...string) {
	for _, name := range pods {
		h.Kubectl("patch", "pod", name, "--subresource=status", "-p", `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`)
	}
	h.Apply(fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: keep-all},
		spec: {minAvailable: %d, selector: {matchLabels: {guarded: "yes"}}}}`, len(pods)))
	h.Kubectl("wait", "--timeout=2m", "pdb/keep-all", fmt.Sprint("--for=jsonpath={.status.currentHealthy}=", len(pods)))
}

const guarded = `labels: {guarded: "yes"}`

func TestDrainRetriesOnABudget(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Apply(boundPod(node, "a-guarded", guarded, "") + boundPod(node, "z-free", "", ""))
	protectByBudget(h, "a-guarded")
	draining := h.StartModule("k8s_drain", args{"name": node, "delete_options": args{"force": true, "wait_sleep": 1}})
	h.Kubectl("wait", "--timeout=2m", "--for=delete", "pod/z-free")
	assert.Equal(t, []string{"a-guarded"}, podNames(h))
	h.Kubectl("delete", "pdb", "keep-all")
	result := draining.Result()
	assert.False(t, result.Failed(), result.Msg())
	assert.Len(t, result.List("pods"), 2)
	assert.Empty(t, podNames(h))
}

func TestDrainTimeout(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Apply(boundPod(node, "guarded", guarded, "") + boundPod(node, "held", "finalizers: [example.com/hold]", ""))
	protectByBudget(h, "guarded")
	drain := args{"name": node, "delete_options": args{"force": true, "wait_timeout": 4}, "_ansible_check_mode": true}
	assert.Regexp(t, `would have to wait for \S+/guarded: .*keep-all`, strings.Join(succeeds(t, h, "k8s_drain", drain).Warnings(), "\n"))

	delete(drain, "_ansible_check_mode")
	late := h.Module("k8s_drain", drain)
	assert.True(t, late.Failed() && late.Changed())
	assert.Regexp(t, `(?s)timeout reached.*/guarded: .*keep-all.*/held: .*example.com/hold.*stays unschedulable`, late.Msg())
	assert.Equal(t, []any{"guarded", "held"}, late.Get("diagnostics.*.name"))
	assert.Equal(t, []any{h.Namespace + "/held"}, late.Get("pods"))

	h.Kubectl("patch", "pod", "held", "-p", `{"metadata": {"finalizers": null}}`)
	drain["delete_options"] = args{"force": true, "disable_eviction": true, "terminate_grace_period": 700, "wait_timeout": 2}
	assert.Contains(t, h.Module("k8s_drain", drain).Msg(), "/guarded: it still exists")
	assert.Equal(t, 700, h.Get("pod", "guarded").Get("metadata.deletionGracePeriodSeconds"))
	h.Kubectl("delete", "pod", "guarded", "--force")
}

func TestDrainSurvivesALostAnswer(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Apply(boundPod(node, "bare", "", ""))
	result := succeeds(t, h, "k8s_drain", args{"name": node, "delete_options": args{"force": true}, "kubeconfig": loseFirstAnswer(h, http.MethodPost)})
	assert.Equal(t, []any{h.Namespace + "/bare"}, result.Get("pods"))
}

func TestDrainUndoesItsCordonForALatePod(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	late := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPatch {
			_, err := h.TryKubectl(boundPod(node, "late", "", ""), "apply", "-f", "-")
			assert.NoError(t, err)
		}
		pass.ServeHTTP(w, r)
	})
	refuses(t, h, "k8s_drain", args{"name": node, "kubeconfig": late}, "/late")
	assert.False(t, h.Get("node", node).Has("spec.unschedulable"))
}

func TestDrainAwaitsAPodWhoseNamespaceIsTerminating(t *testing.T) {
	h := harness.New(t)
	node := spareNode(t, h)
	h.Apply(boundPod(node, "bare", "", ""))
	terminating := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPost {
			_, err := h.TryKubectl("", "delete", "namespace", h.Namespace, "--wait=false")
			assert.NoError(t, err)
		} else if r.URL.Query().Has("watch") {
			// The namespace controller would do this, but may be minutes behind.
			_, err := h.TryKubectl("", "delete", "pod", "bare", "--ignore-not-found")
			assert.NoError(t, err)
		}
		pass.ServeHTTP(w, r)
	})
	succeeds(t, h, "k8s_drain", args{"name": node, "delete_options": args{"force": true, "wait_timeout": 120}, "kubeconfig": terminating})
	assert.Empty(t, podNames(h))
}
