package pods

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func readLog(h *harness.H, args map[string]any) *harness.Result {
	args["namespace"] = h.Namespace
	return h.Module("k8s_log", args)
}

func assertLog(t *testing.T, want string, result *harness.Result) {
	t.Helper()
	assert.Equal(t, want, result.Get("log"), result.Msg())
	assert.False(t, result.Changed() || result.Failed())
}

func TestLogOptionsNarrowTheText(t *testing.T) {
	h := start(t, "")
	res := h.Play(`
		- {name: by name, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app}, check_mode: true}
		- {name: tail, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, tail_lines: 1, since_seconds: 3600}}
		- {name: bytes, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, limit_bytes: 2}}
		- {name: timestamps, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, timestamps: true}}
		- {name: long ago, kubego.core.k8s_log: {namespace: "{{ ns }}", name: app, since_seconds: 1}, register: old, until: "old.log == ''", delay: 1}
	`)
	for task, log := range map[string]string{"by name": "one\ntwo\n", "tail": "two\n", "bytes": "on"} {
		assertLog(t, log, res.Task(task))
	}
	assert.Equal(t, []string{"one", "two", ""}, res.Task("by name").Strings("log_lines"))
	assert.Regexp(t, `^\d{4}-\S+ one\n`, res.Task("timestamps").Text("log"))
}

func TestLogOfThePreviousRun(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(pod("crashed", "", `volumes: [{name: v, emptyDir: {}}], containers: [{name: main, image: busybox, volumeMounts: [{name: v, mountPath: /v}],
  command: [sh, -c, "[ -f /v/ran ] && exec sleep 9999; touch /v/ran; echo first run"]}]`))
	h.Kubectl("wait", "--timeout=120s", "--for=jsonpath={.status.containerStatuses[0].restartCount}=1", "pod/crashed")
	assertLog(t, "first run\n", readLog(h, map[string]any{"name": "crashed", "previous": true}))
}

func TestLogChoosesItsContainer(t *testing.T) {
	h := startOnly(t, func(*harness.H) string { return pair("app", "") + pair("annotated", prefersSecond) + initializing })
	ready(h, "annotated")
	awaitInit(h)
	assertLog(t, "from first\n", readLog(h, map[string]any{"name": "app", "container": "first"}))
	assertLog(t, "from first\nfrom second\n", readLog(h, map[string]any{"name": "app", "all_containers": true}))
	assertLog(t, "from second\n", readLog(h, map[string]any{"name": "annotated"}))
	assertLog(t, "setting up\n", readLog(h, map[string]any{"name": "starting", "container": "setup"}))
	assertRefused(t, readLog(h, map[string]any{"name": "app"}), "choose one of: [first second]")
}

func TestLogWithOnlyTheRightToReadLogs(t *testing.T) {
	h := start(t, "")
	reader := h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods/log], verbs: [get]}]`)
	assertLog(t, "one\ntwo\n", readLog(h, map[string]any{"name": "app", "kubeconfig": reader}))
	assert.Equal(t, "Forbidden", readLog(h, map[string]any{"label_selectors": "app=web", "kubeconfig": reader}).Get("reason"))
}

func TestLogRefusals(t *testing.T) {
	h := harness.New(t)
	for phrase, args := range map[string]map[string]any{
		"Pod " + h.Namespace + "/gone not found.": {"name": "gone"},
		"matched selector app=gone":               {"label_selectors": "app=gone"},
		"has no spec.selector":                    {"kind": "Namespace", "name": "default"},
		"whole number":                            {"name": "app", "since_seconds": "5m"},
	} {
		assertRefused(t, readLog(h, args), phrase)
	}
}

func TestLogFindsPodsBySelector(t *testing.T) {
	const named = `containers: [{name: main, image: busybox, command: [sh, -c, "hostname; exec sleep 9999"]}]`
	h := harness.New(t)
	h.NeedPods()
	h.Apply(pod("web-a", "labels: {app: web}", "nodeSelector: {no: such}, "+named) +
		pod("web-b", "labels: {app: web}", named) + pod("web-c", "labels: {app: web}", named) + `---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker}, spec: {selector: {matchExpressions: [{key: app, operator: In, values: [worker]}]},
 template: {metadata: {labels: {app: worker}}, spec: {terminationGracePeriodSeconds: 0, ` + named + `}}}}
`)
	ready(h, "web-b", "web-c")
	h.Kubectl("rollout", "status", "--timeout=120s", "deployment/worker")
	assertLog(t, "web-b\n", readLog(h, map[string]any{"label_selectors": []string{"app=web"}}))
	assert.Regexp(t, `^worker-`, readLog(h, map[string]any{"kind": "Deployment", "name": "worker"}).Text("log"))
	all := readLog(h, map[string]any{"kind": "Service", "name": "web", "all_pods": true})
	assertLog(t, "web-b\nweb-c\n", all)
	assert.Equal(t, []string{"web-b", "web-c"}, all.Strings("logs.*.pod"))
	assert.Contains(t, all.Warnings()[0], "web-a has not started")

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
		args["kubeconfig"], args["namespace"] = kubeconfig, h.Namespace
		if args["name"] == nil {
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
