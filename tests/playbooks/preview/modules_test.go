package preview

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestPreviewOfTheReadmeExampleAndOfTasksOnItsPods(t *testing.T) {
	h := harness.New(t)
	writeChart(h, "cache", "")
	h.WriteFile("manifests/web.yml", strings.NewReplacer("NAME", "web", "REPLICAS", "1", "LABEL", "web").Replace(deployment))
	h.Vars["shop"] = h.Namespace + "-shop"
	run := h.Play(`
		- kubego.core.k8s: {kind: Namespace, name: "{{ shop }}"}
		- kubego.core.k8s: {src: manifests/, namespace: "{{ shop }}", apply: true, wait: true}
		- kubego.core.helm: {name: cache, chart_ref: ./cache, namespace: "{{ shop }}"}
		- {name: pods, kubego.core.k8s_info: {kind: Pod, namespace: "{{ shop }}", label_selectors: [app=web], wait: true}}
		- {name: log, kubego.core.k8s_log: {kind: Deployment, name: web, namespace: "{{ shop }}"}}
		- {name: copy, kubego.core.k8s_cp: {pod: web-0, namespace: "{{ shop }}", content: text, remote_path: /file}}
		- {name: copy by workload, kubego.core.k8s_cp: {pod: deploy/web, container: main, namespace: "{{ shop }}", content: text, remote_path: /file}}
		- {name: rollback, kubego.core.k8s_rollback: {kind: Deployment, name: web, namespace: "{{ shop }}"}}
		- {name: release, kubego.core.helm_info: {name: cache, namespace: "{{ shop }}"}}
		- {name: restart, kubego.core.k8s_rollout: {kind: Deployment, namespace: "{{ shop }}", state: restarted}}
		- {name: secret, kubego.core.k8s: {kind: Secret, name: one, namespace: "{{ shop }}", definition: {stringData: {key: hunter22}}}}
		- {name: all, kubego.core.k8s: {state: absent, api_version: apps/v1, kind: Deployment, namespace: "{{ shop }}", delete_all: true}}
		- {name: "fails: gone", kubego.core.k8s_scale: {kind: Deployment, name: web, namespace: "{{ shop }}", replicas: 2}}
		- {name: "fails: elsewhere", kubego.core.k8s_log: {name: web, namespace: "{{ ns }}"}}
	`, "--check")
	for _, name := range []string{"pods", "log", "copy", "copy by workload", "rollback"} {
		assert.Contains(t, warnings(run.Task(name)), "An earlier task would", name)
		assert.Equal(t, strings.HasPrefix(name, "copy"), run.Task(name).Changed(), name)
	}
	assert.Equal(t, "deployed", run.Task("release").Get("status.status"))
	assert.Len(t, run.Task("restart").List("resources"), 2)
	assert.Len(t, run.Task("all").List("result.results"), 2)
	assert.NotContains(t, run.Task("secret").Map("diff").JSON(), "hunter22")
	assert.Contains(t, run.Task("gone").Msg(), "an earlier task would delete it")
}

func TestHelmCheckModeMeetsAQuota(t *testing.T) {
	h := harness.New(t)
	writeChart(h, "plain", "")
	h.Kubectl("create", "quota", "none", "--hard=count/deployments.apps=0")
	h.Kubectl("wait", "--timeout=2m", "quota/none", "--for=jsonpath={.status.hard}")
	run := h.Play(`[{name: "fails: quota", kubego.core.helm: {name: web, chart_ref: ./plain, namespace: "{{ ns }}"}}]`, "--check")
	assert.Contains(t, run.Task("quota").Msg(), "quota: none")
}
