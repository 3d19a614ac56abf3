package pods

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestLog(t *testing.T) {
	const named = `containers: [{name: main, image: busybox, command: [sh, -c, "hostname; exec sleep 9999"]}]`
	h := start(t, pair("pair", "")+pair("annotated", prefersSecond)+initializing+
		pod("web-a", "labels: {app: web}", "nodeSelector: {no: such}, "+named)+
		pod("web-b", "labels: {app: web}", named)+pod("web-c", "labels: {app: web}", named)+
		pod("crashed", "", `volumes: [{name: v, emptyDir: {}}], containers: [{name: main, image: busybox, volumeMounts: [{name: v, mountPath: /v}],
  command: [sh, -c, "[ -f /v/ran ] && exec sleep 9999; touch /v/ran; echo first run"]}]`)+`---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker}, spec: {selector: {matchExpressions: [{key: app, operator: In, values: [worker]}]},
 template: {metadata: {labels: {app: worker}}, spec: {terminationGracePeriodSeconds: 0, `+named+`}}}}
`)
	ready(h, "pair", "annotated", "web-b", "web-c")
	awaitInit(h)
	h.Kubectl("rollout", "status", "--timeout=120s", "deployment/worker")
	h.Kubectl("wait", "--timeout=120s", "--for=jsonpath={.status.containerStatuses[0].restartCount}=1", "pod/crashed")
	h.Vars["reader"] = h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods/log], verbs: [get]}]`)
	res := h.Play(`
		- {name: by name, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app}, check_mode: true}
		- {name: tail, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, tail_lines: 1, since_seconds: 3600}}
		- {name: bytes, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, limit_bytes: 2}}
		- {name: timestamps, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, timestamps: true}}
		- {name: long ago, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, since_seconds: 1}, register: old, until: "old.log == ''", delay: 1}
		- {name: previous, kubego.core.k8s_log: {namespace: "{{ ns }}", name: crashed, previous: true}}
		- {name: container, kubego.core.k8s_log: {namespace: "{{ ns }}", name: pair, container: first}}
		- {name: all containers, kubego.core.k8s_log: {namespace: "{{ ns }}", name: pair, all_containers: true}}
		- {name: annotated, kubego.core.k8s_log: {namespace: "{{ ns }}", name: annotated}}
		- {name: init, kubego.core.k8s_log: {namespace: "{{ ns }}", name: starting, container: setup}}
		- {name: selector, kubego.core.k8s_log: {namespace: "{{ ns }}", label_selectors: [app=web]}}
		- {name: all pods, kubego.core.k8s_log: {namespace: "{{ ns }}", kind: Service, name: web, all_pods: true}}
		- {name: workload, kubego.core.k8s_log: {namespace: "{{ ns }}", kind: Deployment, name: worker}}
		- {name: few rights, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, kubeconfig: "{{ reader }}"}}
		- {name: "fails: no right to list", kubego.core.k8s_log: {namespace: "{{ ns }}", label_selectors: [app=web], kubeconfig: "{{ reader }}"}}
		- {name: "fails: which container", kubego.core.k8s_log: {namespace: "{{ ns }}", name: pair}}
		- {name: "fails: no pod", kubego.core.k8s_log: {namespace: "{{ ns }}", name: gone}}
		- {name: "fails: no match", kubego.core.k8s_log: {namespace: "{{ ns }}", label_selectors: [app=gone]}}
		- {name: "fails: no selector", kubego.core.k8s_log: {namespace: "{{ ns }}", kind: Namespace, name: default}}
		- {name: "fails: since", kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, since_seconds: 5m}}
	`)
	for task, log := range map[string]string{
		"by name": "one\ntwo\n", "tail": "two\n", "bytes": "on", "previous": "first run\n", "container": "from first\n",
		"all containers": "from first\nfrom second\n", "annotated": "from second\n", "init": "setting up\n",
		"selector": "web-b\n", "all pods": "web-b\nweb-c\n", "few rights": "one\ntwo\n",
	} {
		assert.Equal(t, log, res.Task(task).Get("log"), task)
		assert.False(t, res.Task(task).Changed(), task)
	}
	assert.Equal(t, []string{"one", "two", ""}, res.Task("by name").Strings("log_lines"))
	assert.Regexp(t, `^\d{4}-\S+ one\n`, res.Task("timestamps").Text("log"))
	assert.Regexp(t, `^worker-`, res.Task("workload").Text("log"))
	assert.Equal(t, []string{"web-b", "web-c"}, res.Task("all pods").Strings("logs.*.pod"))
	assert.Contains(t, res.Task("all pods").Warnings()[0], "web-a has not started")
	assert.Equal(t, "Forbidden", res.Task("no right to list").Get("reason"))
	for task, phrase := range map[string]string{
		"which container": "choose one of: [first second]", "no pod": "Pod " + h.Namespace + "/gone not found.",
		"no match": "matched selector app=gone", "no selector": "has no spec.selector", "since": "whole number",
	} {
		assert.Contains(t, res.Task(task).Msg(), phrase)
	}

	rolling := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/web-b/log") {
			harness.Answer(w, http.StatusNotFound)
			return
		}
		pass.ServeHTTP(w, r)
	})
	rest := h.Module("k8s_log", map[string]any{"kubeconfig": rolling, "namespace": h.Namespace, "label_selectors": "app=web", "all_pods": true})
	assert.Equal(t, []string{"web-c"}, rest.Strings("logs.*.pod"), rest.Msg())
	assert.Contains(t, strings.Join(rest.Warnings(), "\n"), "web-b was deleted")
}

func TestLogsOfPodsThatHaveNone(t *testing.T) {
	const main = `{name: main, image: busybox, command: [sh, -c, "hostname; exec sleep 9999"]}`
	h := startOnly(t, func(h *harness.H) string {
		return pod("a-rejected", "labels: {app: web}", "nodeName: "+h.NeedPods()+`, containers: [{name: main, image: nginx, resources: {requests: {cpu: "999"}}}]`) +
			pod("app", "labels: {app: web}", "containers: ["+main+"]") +
			pod("evicted", "labels: {app: web}", "containers: ["+main+"]") +
			pod("half", "labels: {app: web}", "containers: ["+main+", {name: other, image: nonesuch}]")
	})
	ready(h, "evicted")
	h.Kubectl("wait", "--timeout=120s", "--for=jsonpath={.status.phase}=Failed", "pod/a-rejected")
	h.Kubectl("wait", "--timeout=120s", "--for=jsonpath={.status.containerStatuses[0].state.running}", "pod/half")
	// A real eviction takes a minute. This is what the kubelet answers after one.
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/evicted/log") {
			_, _ = w.Write([]byte("unable to retrieve container logs for containerd://8dadbf792ce9"))
		} else {
			pass.ServeHTTP(w, r)
		}
	})
	read := func(args map[string]any) *harness.Result {
		if args["kubeconfig"], args["namespace"] = kubeconfig, h.Namespace; args["name"] == nil {
			args["label_selectors"] = "app=web"
		}
		return h.Module("k8s_log", args)
	}
	all := read(map[string]any{"all_pods": true, "all_containers": true})
	assert.Equal(t, "app\nhalf\n", all.Get("log"), all.Msg())
	assert.Regexp(t, "a-rejected has no.*half has not started container other.*evicted has no log", strings.Join(all.Warnings(), " "))
	previous := read(map[string]any{"all_pods": true, "container": "main", "previous": true})
	assert.Equal(t, "", previous.Get("log"), previous.Msg())
	assert.Len(t, previous.Warnings(), 4)
	assert.Equal(t, "app\n", read(map[string]any{}).Get("log"))
	assert.Contains(t, read(map[string]any{"name": "evicted"}).Msg(), "has removed the container and its log")
	assert.Contains(t, read(map[string]any{"all_pods": true, "container": "typo"}).Msg(), "typo is not valid")
}

func TestLogThatStalls(t *testing.T) {
	h := harness.New(t)
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = w.Write([]byte(strings.Repeat("a line\n", 10000)))
		harness.Stall(r)
	})
	stalled := h.Module("k8s_log", map[string]any{"kubeconfig": kubeconfig, "name": "stalls", "container": "main", "request_timeout": 2})
	assert.Contains(t, stalled.Msg(), "2s (request_timeout)")
}
