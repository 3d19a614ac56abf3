package pods

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// web is a Deployment whose pods serve their own names on the port "http", 8000, and a Service that maps 80 to that.
func web(replicas string) string {
	return `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: ` + replicas + `
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: busybox
          command: [sh, -c, "mkdir -p /site; hostname | tee /site/index.html; exec httpd -f -p 8000 -h /site"]
          ports: [{name: http, containerPort: 8000}]
          readinessProbe: {tcpSocket: {port: http}, periodSeconds: 1, timeoutSeconds: 30}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: web, port: 80, targetPort: http}]}}
`
}

func startWeb(t *testing.T, replicas, others string) *harness.H {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(web(replicas) + others)
	h.Kubectl("rollout", "status", "--timeout=300s", "deployment/web")
	return h
}

// unscheduled matches the Deployment's labels, and is first by name.
var unscheduled = pod("a-pending", "labels: {app: web, stuck: here}", "nodeSelector: {no: such}, containers: [{name: main, image: nginx}]")

func TestAWorkloadOrLabelsChooseARunningPod(t *testing.T) {
	h := startWeb(t, "1", unscheduled)
	res := h.Play(`
		- {name: workload, kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: deployment/web, command: hostname}}
		- {name: labels, kubego.core.k8s_exec: {namespace: "{{ ns }}", label_selectors: [app=web], command: hostname}}
		- {name: "converges: copy", kubego.core.k8s_cp: {namespace: "{{ ns }}", pod: svc/web, content: copied, remote_path: /copy}}
		- {name: fetch, kubego.core.k8s_cp: {namespace: "{{ ns }}", label_selectors: app=web, state: from_pod, remote_path: /copy, local_path: back}}
		- {name: log, kubego.core.k8s_log: {namespace: "{{ ns }}", name: deploy/web}}
	`)
	chosen := strings.TrimSpace(h.Kubectl("exec", "deployment/web", "--", "hostname"))
	assertOutputs(t, res, map[string]string{"workload": chosen + "\n", "labels": chosen + "\n"})
	for _, name := range []string{"workload", "labels", "copy", "fetch"} {
		assert.Equal(t, chosen, res.Task(name).Get("pod"), name)
	}
	assert.Equal(t, "copied", h.ReadFile("back"))
	assert.Equal(t, chosen+"\n", res.Task("log").Get("log"))
	assert.Len(t, res.Task("workload").Requests(), 3)

	for phrase, args := range map[string]map[string]any{
		"no pod is running: a-pending is Pending": {"label_selectors": "stuck=here"},
		"no pod is running: none matches app=db":  {"label_selectors": "app=db"},
		`deployments.apps "db" not found`:         {"pod": "deployment/db"},
		"every pod would match":                   {"label_selectors": []string{""}},
		"before a / must stand":                   {"pod": "secret/web"},
		"mutually exclusive":                      {"pod": "deployment/web", "label_selectors": "app=web"},
		"one of the following is required":        {},
	} {
		args["namespace"], args["command"] = h.Namespace, "true"
		assertRefused(t, h.Module("k8s_exec", args), phrase)
	}
}
