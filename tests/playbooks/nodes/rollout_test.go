package nodes

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const image = "spec.template.spec.containers.0.image"

// rollOut gives a workload one revision for each image, each with its cause.
func rollOut(h *harness.H, name string, images ...string) {
	for _, image := range images {
		h.Kubectl("wait", "--timeout=2m", "--for=jsonpath={.status.observedGeneration}="+h.Kubectl("get", name, "-o=jsonpath={.metadata.generation}"), name)
		h.Kubectl("patch", name, "-p", strings.ReplaceAll(`{"metadata": {"annotations": {"kubernetes.io/change-cause": "to IMAGE"}},
			"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "IMAGE", "env": [{"name": "IMAGE", "value": "1"}]}]}}}}`, "IMAGE", image))
	}
	h.Kubectl("rollout", "status", "--timeout=2m", name)
}

func TestRollback(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Deployment", "DaemonSet", "StatefulSet"} {
		t.Run(kind, func(t *testing.T) {
			h := harness.New(t)
			h.Apply(workload(h, kind, "app", "nginx", ""))
			rollOut(h, kind+"/app", "redis", "python")
			h.Vars["kind"] = kind
			res := h.Play(`
				- name: check
				  kubego.core.k8s_rollback: &app {kind: "{{ kind }}", namespace: "{{ ns }}", name: app, wait: true}
				  check_mode: true
				- name: previous
				  kubego.core.k8s_rollback: *app
				- name: "converges: first"
				  kubego.core.k8s_rollback: {<<: *app, to_revision: 1}
			`)
			for _, name := range []string{"check", "previous"} {
				assert.True(t, res.Task(name).Changed())
				assert.Equal(t, "redis", res.Task(name).Get("diff.after."+image))
				assert.Equal(t, "to redis", res.Task(name).Get("rollback_info.0.resources.metadata.annotations.kubernetes.io/change-cause"))
			}
			assert.Equal(t, "python", res.Task("previous").Get("diff.before."+image))
			live := h.Get(kind, "app")
			assert.Equal(t, "nginx", live.Get(image))
			assert.False(t, live.Has("spec.template.spec.containers.0.env"))
			assert.Contains(t, h.Kubectl("get", "pods", "-o=jsonpath={.items[?(@.status.phase=='Running')].spec.containers[0].image}"), "nginx")
			refuses(t, h, "k8s_rollback", args{"kind": kind, "namespace": h.Namespace, "name": "app", "to_revision": 9}, "no revision 9 (revisions: 3, 4, 5)")
		})
	}
}

func TestRollbackIsNotRepeatedAfterALostAnswer(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0"))
	rollOut(h, "deployment/web", "redis")
	lost := succeeds(t, h, "k8s_rollback", deploymentArgs(h, "web", args{"kubeconfig": loseFirstAnswer(h, http.MethodPatch)}))
	assert.True(t, lost.Changed())
	assert.Equal(t, "nginx", h.Get("deployment", "web").Get(image))
}

func TestRollbackWarnsWithNothingToRestore(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "single", "nginx", "replicas: 0"))
	rollOut(h, "deployment/single")
	for name, warning := range map[string]string{"single": "No rollout history", "missing": "was not found"} {
		idle := succeeds(t, h, "k8s_rollback", deploymentArgs(h, name, args{}))
		assert.False(t, idle.Changed())
		assert.Contains(t, idle.Warnings()[0], warning)
	}
}

func TestRollbackBySelector(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "redis", "replicas: 0") + workload(h, "Deployment", "single", "nginx", "replicas: 0"))
	rollOut(h, "deployment/web", "nginx")
	selected := succeeds(t, h, "k8s_rollback", args{
		"kind": "Deployment", "label_selectors": "suite=" + h.Namespace, "field_selectors": "metadata.name!=single", "to_revision": 1,
	})
	assert.Equal(t, []any{"redis"}, selected.Get("rollback_info.*.resources."+image))
}

func TestRollbackWaits(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nonesuch", "replicas: 0"))
	rollOut(h, "deployment/web", "nginx")
	h.Kubectl("scale", "deployment/web", "--replicas=1")
	stuck := h.Module("k8s_rollback", deploymentArgs(h, "web", args{"to_revision": 1, "wait": true, "wait_timeout": 1}))
	assert.True(t, stuck.Changed())
	assert.Contains(t, stuck.Msg(), "Timed out waiting on resource")
	assert.Equal(t, "web", stuck.Get("diagnostics.0.name"))
	succeeds(t, h, "k8s_rollback", deploymentArgs(h, "web", args{"to_revision": 1, "wait_for": []args{{"jsonpath": ".status.updatedReplicas", "equals": 1}}}))
}

func TestRollbackRefusals(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", "replicas: 0"))
	rollOut(h, "deployment/web", "redis")
	h.Kubectl("rollout", "pause", "deployment/web")
	refuses(t, h, "k8s_rollback", deploymentArgs(h, "web", args{}), "is paused")
	refuses(t, h, "k8s_rollback", args{"kind": "Pod", "name": "a"}, "Cannot perform rollback on resource of kind Pod")
	refuses(t, h, "k8s_rollback", args{"name": "a"}, "kind")
}

func TestRolloutPausesResumesAndRestarts(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "Deployment", "web", "nginx", ""))
	h.Kubectl("rollout", "status", "--timeout=2m", "deployment/web")
	res := h.Play(`
		- name: "converges: pause"
		  kubego.core.k8s_rollout: &web {kind: Deployment, namespace: "{{ ns }}", name: web, wait: true, state: paused}
		- name: "fails: restart while paused"
		  kubego.core.k8s_rollout: {<<: *web, state: restarted}
		- name: "converges: resume"
		  kubego.core.k8s_rollout: {<<: *web, state: resumed}
		- name: check
		  kubego.core.k8s_rollout: {<<: *web, state: restarted}
		  check_mode: true
		- name: restart
		  kubego.core.k8s_rollout: {<<: *web, state: restarted}
	`)
	assert.Equal(t, true, res.Task("pause").Get("diff.after.spec.paused"))
	assert.Contains(t, res.Task("restart while paused").Msg(), "state: resumed")
	assert.True(t, res.Task("check").Changed())
	restarted := res.Task("restart").Map("resources.0")
	assert.Equal(t, "2", restarted.Get("metadata.annotations.deployment.kubernetes.io/revision"))
	assert.Equal(t, []any{1, 1, 1}, []any{restarted.Get("status.replicas"), restarted.Get("status.updatedReplicas"), restarted.Get("status.readyReplicas")})
}

func TestRestartWarnsOfOnDelete(t *testing.T) {
	h := harness.New(t)
	h.Apply(workload(h, "StatefulSet", "db", "redis", "replicas: 0, updateStrategy: {type: OnDelete}"))
	for range 2 {
		manual := succeeds(t, h, "k8s_rollout", args{"kind": "sts", "namespace": h.Namespace, "state": "restarted"})
		assert.True(t, manual.Changed())
		assert.Contains(t, manual.Warnings()[0], "OnDelete")
	}
}

func TestRolloutRefusals(t *testing.T) {
	h := harness.New(t)
	refuses(t, h, "k8s_rollout", args{"kind": "sts", "name": "db", "state": "paused"}, "only a Deployment can")
	refuses(t, h, "k8s_rollout", args{"kind": "sts", "namespace": h.Namespace, "name": "", "state": "restarted"}, "name picks none")
	refuses(t, h, "k8s_rollout", args{"kind": "Pod", "name": "db", "state": "restarted"}, "has no rollouts")
	refuses(t, h, "k8s_rollout", args{"kind": "deploy", "namespace": h.Namespace, "name": "missing", "state": "restarted"}, "/missing not found")
}

func TestRevisionRestoredByRelease020(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "-f", filepath.Join(h.Checkout, "tests/playbooks/nodes/testdata/restored-revision-0.2.0.yml"))
	// The controller adopts revisions only when their StatefulSet changes, and may not have seen all of them at first.
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		_, _ = h.TryKubectl("", "annotate", "--overwrite", "statefulset/db", fmt.Sprint("touched=", time.Now().UnixNano()))
		_, err := h.TryKubectl("", "wait", "--timeout=2s", "--for=jsonpath={.metadata.ownerReferences[0].name}=db", "controllerrevisions", "--all")
		assert.NoError(t, err)
	}, 2*time.Minute, 50*time.Millisecond)
	res := h.Play(`
		- name: again
		  kubego.core.k8s_rollback: {kind: StatefulSet, namespace: "{{ ns }}", name: db, to_revision: 1}
	`)
	assert.False(t, res.Task("again").Changed())
	assert.Empty(t, harness.Writes(res.Task("again").Requests()))
	assert.Equal(t, "nginx", res.Task("again").Get("rollback_info.0.resources."+image))
}
