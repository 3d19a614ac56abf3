package k8s_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const (
	podReady   = `{phase: Running, conditions: [{type: Ready, status: "True"}]}`
	podEvicted = `{phase: Failed, reason: Evicted}`
)

// unscheduled keeps a manifest's pods off the node, so that the test sets their status in the kubelet's place.
func unscheduled(manifest string) string {
	return strings.Replace(manifest, "containers:", "schedulerName: none, containers:", 1)
}

func setPodStatus(h *harness.H, name, status string) {
	h.Kubectl("patch", "pod", name, "--subresource=status", "-p", "status: "+status)
}

// nextPod waits for a pod other than the known ones.
func nextPod(t *testing.T, h *harness.H, known ...string) (name string) {
	require.Eventually(t, func() bool {
		listed, _ := h.TryKubectl("", "get", "pods", "-o", "jsonpath={.items[*].metadata.name}")
		fresh := slices.DeleteFunc(strings.Fields(listed), func(name string) bool { return slices.Contains(known, name) })
		name = strings.Join(fresh, " ")
		return len(fresh) == 1
	}, 2*time.Minute, 200*time.Millisecond)
	return name
}

func awaitPods(h *harness.H, timeout int, more ...map[string]any) *harness.ModuleProcess {
	args := map[string]any{"namespace": h.Namespace, "kind": "Pod", "wait": true, "wait_timeout": timeout}
	for _, extra := range more {
		maps.Copy(args, extra)
	}
	return h.StartModule("k8s_info", args)
}

func assertAwaited(t *testing.T, waiting *harness.ModuleProcess, pod string) {
	t.Helper()
	result := waiting.Result()
	assert.False(t, result.Failed(), result.Msg())
	assert.Equal(t, []any{pod}, result.Get("resources.*.metadata.name"))
}

func TestPodWaitsForItsReadyCondition(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(`---
{apiVersion: v1, kind: Pod, metadata: {name: sidecar}, spec: {containers: [{name: app, image: nginx}],
  initContainers: [{name: proxy, image: pause, restartPolicy: Always, readinessProbe: {exec: {command: ["false"]}}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: gated}, spec: {containers: [{name: app, image: nginx}], readinessGates: [{conditionType: example.com/open}]}}`)
	res := play(h, `
		- {name: containers, kubego.core.k8s_info: {kind: Pod, wait_for: [{jsonpath: ".status.containerStatuses[0].ready", equals: true}]}}
		- {name: "fails: sidecar", kubego.core.k8s: {kind: Pod, name: sidecar, wait: true, wait_timeout: 0}}
		- {name: "fails: gate", kubego.core.k8s_info: {kind: Pod, name: gated, wait: true, wait_timeout: 0}}
	`)
	assert.Contains(t, res.Task("sidecar").Msg(), "container proxy (image pause): running but not ready")
	assert.Contains(t, res.Task("gate").Msg(), "example.com/open")
}

func TestReplicationControllerWaitsForItsReplicas(t *testing.T) {
	h := harness.New(t)
	controller := map[string]any{"namespace": h.Namespace, "wait": true, "wait_timeout": 0, "definition": unscheduled(
		`{kind: ReplicationController, metadata: {name: old}, spec: {template: {metadata: {labels: {app: old}}, spec: {containers: [{name: app, image: nginx}]}}}}`)}
	assert.Contains(t, h.Module("k8s", controller).Msg(), "Timed out waiting on resource")
	controller["wait_timeout"] = 120
	waiting := h.StartModule("k8s", controller)
	setPodStatus(h, nextPod(t, h), podReady)
	assert.Equal(t, 1, waiting.Result().Get("result.status.readyReplicas"))
}

func TestWaitPassesOverAnEvictedPod(t *testing.T) {
	h := harness.New(t)
	h.Apply(unscheduled(workload("Deployment", "web", "", "image: nginx")))
	evicted := nextPod(t, h)
	waiting := awaitPods(h, 120)
	require.Eventually(t, func() bool { return slices.Contains(verbs(h.Requests(), "pods"), "watch") }, time.Minute, 50*time.Millisecond)
	assert.Empty(t, verbs(h.Requests(), "replicasets"), "a pod that is merely pending needs no further request")
	setPodStatus(h, evicted, podEvicted)
	replacement := nextPod(t, h, evicted)
	setPodStatus(h, replacement, podReady)
	assertAwaited(t, waiting, replacement)

	podsOnly := h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods], verbs: [list]}]`)
	assertAwaited(t, awaitPods(h, 120, map[string]any{"kubeconfig": podsOnly, "wait_sleep": 1}), replacement)
	assert.Contains(t, awaitPods(h, 120, map[string]any{"name": evicted}).Result().Msg(), "the pod failed: Evicted")
}

func TestWaitFollowsTheCurrentRevision(t *testing.T) {
	h := harness.New(t)
	// No new pod counts as available in time, so the rollout never removes the old one.
	h.Apply(unscheduled(workload("Deployment", "web", "minReadySeconds: 500,", "image: nginx")))
	first := nextPod(t, h)
	h.Kubectl("set", "image", "deployment/web", "app=redis")
	second := nextPod(t, h, first)
	setPodStatus(h, second, podReady)
	assertAwaited(t, awaitPods(h, 120), second)

	h.Kubectl("rollout", "undo", "deployment/web")
	h.Kubectl("wait", "--timeout=2m", `--for=jsonpath={.metadata.annotations.deployment\.kubernetes\.io/revision}=3`, "deployment/web")
	assert.Contains(t, awaitPods(h, 0).Result().Get("diagnostics.*.name"), first, "the older pod is now the current one")
}

func TestWaitPassesOverATerminatingPod(t *testing.T) {
	h := harness.New(t)
	const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, finalizers: [%s]}, spec: {containers: [{name: app, image: nginx}]}}"
	h.Apply(unscheduled(fmt.Sprintf(pod, "old", "example.com/hold")))
	defer h.Kubectl("patch", "pod", "old", "-p", "metadata: {finalizers: null}")
	setPodStatus(h, "old", podReady)
	h.Kubectl("delete", "pod", "old", "--wait=false")
	assert.Contains(t, awaitPods(h, 0).Result().Msg(), "it is superseded, and no other pod matches")
	h.Apply(unscheduled(fmt.Sprintf(pod, "new", "")))
	setPodStatus(h, "new", podReady)
	assertAwaited(t, awaitPods(h, 120), "new")
}

func TestWaitOutlastsAJobsFirstAttempt(t *testing.T) {
	h := harness.New(t)
	h.Apply(unscheduled(strings.Replace(job("retry", "true"), "backoffLimit: 0", "backoffLimit: 1", 1)))
	first := nextPod(t, h)
	setPodStatus(h, first, `{phase: Failed}`)
	waiting := awaitPods(h, 120)
	second := nextPod(t, h, first)
	setPodStatus(h, second, `{phase: Succeeded}`)
	assertAwaited(t, waiting, second)
}

func TestWaitOutlastsARealRollout(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	// Killed at the end of its grace period, the old pod is Failed for a moment while the new one is not yet ready.
	h.Apply(workload("Deployment", "web", "strategy: {rollingUpdate: {maxUnavailable: 1}},", `image: busybox, command: [sleep, "600"]`))
	h.Kubectl("rollout", "status", "--timeout=2m", "deployment/web")
	old := nextPod(t, h)
	h.Kubectl("patch", "deployment", "web", "-p",
		`spec: {template: {spec: {containers: [{name: app, readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 5, periodSeconds: 1}}]}}}`)
	fresh := nextPod(t, h, old)
	assertAwaited(t, awaitPods(h, 120), fresh)
}
