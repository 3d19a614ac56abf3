package reuse

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const box = `{apiVersion: v1, kind: Pod, metadata: {name: box}, spec: {terminationGracePeriodSeconds: 0, volumes: [{name: kept, emptyDir: {}}],
  containers: [{name: main, image: busybox, workingDir: /work, volumeMounts: [{name: kept, mountPath: /kept}],
  command: [sh, -c, "echo >>/kept/starts; until [ -e /stop ]; do sleep 0.1; done"]}]}}`

func startBox(t *testing.T) *harness.H {
	h := harness.New(t)
	h.NeedPods()
	h.Apply(box)
	h.Kubectl("wait", "--for=condition=Ready", "pod/box", "--timeout=120s")
	return h
}

// inBox gives a playbook whose tasks, each a line of YAML, come after enough commands for a shell to be waiting.
func inBox(tasks ...string) string {
	return `
- hosts: localhost
  gather_facts: false
  vars: {ansible_connection: kubego.core.kubectl, ansible_kubectl_pod: box, ansible_kubectl_namespace: "{{ ns }}"}
  tasks:
    - {raw: "true", loop: [1, 2]}
    - ` + strings.Join(tasks, "\n    - ")
}

// locally makes a task of inBox run outside the pod.
func locally(task string) string {
	return strings.Replace(task, "{", "{vars: {ansible_connection: local}, ", 1)
}

// onController gives a task that runs shell code outside the pod, in which kubectl is the function k.
func onController(h *harness.H, code string) string {
	script := fmt.Sprintf("#!/bin/sh\nset -e\nk() { %s --kubeconfig %s -n %s \"$@\"; }\n%s\n", h.Tool("cluster", "kubectl"), h.Kubeconfig, h.Namespace, code)
	return fmt.Sprintf("{raw: %s, vars: {ansible_connection: local}}", h.WriteFile(fmt.Sprint("script-", len(code)), script))
}

// audited returns the last word of each exec request's command, less the waiting shells, and how many of those there were.
func audited(t *testing.T, h *harness.H) (commands []string, shells int) {
	for _, request := range h.Requests() {
		uri, err := url.Parse(request.URI)
		require.NoError(t, err)
		argv := uri.Query()["command"]
		if slices.ContainsFunc(argv, func(word string) bool { return strings.Contains(word, "kubego_command") }) {
			shells++
		} else if len(argv) > 0 && strings.HasPrefix(request.UserAgent, "kubego") {
			commands = append(commands, argv[len(argv)-1])
		}
	}
	return commands, shells
}

func waitingShells(h *harness.H) int {
	return strings.Count(h.Kubectl("exec", "box", "--", "ps", "-o", "args"), "kubego_command")
}

func TestAWaitingShellRunsCommandsAsAFreshOneDoes(t *testing.T) {
	h := startBox(t)
	commands := []string{
		`echo out; echo err >&2; exit 255`,
		`printf '\n\n'`,
		`kill -9 $$`,
		`env | sort; pwd; id; umask; echo "$0 $# $-"; cat; grep ^Sig[IB] /proc/self/status`,
		"cat <<'END'\n'a' \"b\" \\c $1 `d` \t é \\\nEND\necho \"x\ny\"",
		`printf 'a\000\377\001b'`,
		`seq 200000`,
		`no-such-program`,
		`if`,
	}
	h.WriteFile("commands.json", harness.Object{"commands": commands}.JSON())
	playbook := inBox(`{name: all, raw: "{{ item }}", loop: "{{ (lookup('file', 'commands.json') | from_json).commands }}", `+
		`register: all, ignore_errors: true, no_log: true}`,
		`{name: seen, debug: {msg: "{{ all.results | map(attribute='rc') | zip(all.results | map(attribute='stdout') | map('b64encode') | map('hash'), all.results | map(attribute='stderr')) | list }}"}}`)
	h.Env["ANSIBLE_MODULE_STRICT_UTF8_RESPONSE"] = "false"
	// The helper holds the last shells' requests for a moment, so the run must not end at once.
	awaitShells := onController(h, `for i in $(seq 100); do [ "$(k exec box -- ps -o args | grep -c kubego_command)" -lt 3 ] || break; sleep 0.1; done`)
	reused := h.Playbook(playbook + "\n    - " + awaitShells).OK().Task("seen").List("msg")
	named, shells := audited(t, h)
	assert.Equal(t, []string{"true", "true"}, named)
	assert.Equal(t, len(commands)+3, shells)

	fresh := h.Playbook(playbook, "-e", "kubego_reuse_connections=false").OK().Task("seen").List("msg")
	require.Len(t, fresh, len(commands))
	for i, command := range commands {
		assert.Equal(t, fresh[i], reused[i], command)
	}
	named, _ = audited(t, h)
	assert.Len(t, named, len(commands)+4)
	assert.Eventually(t, func() bool { return waitingShells(h) == 0 }, 30*time.Second, 100*time.Millisecond, "the run's end ends them")
}

func TestACommandAfterItsShellOrFolderWasRemoved(t *testing.T) {
	h := startBox(t)
	run := h.Playbook(inBox(
		`{raw: "for i in $(seq 300); do ps -o args | grep -q 'kubego_[c]ommand' && break; sleep 0.1; done; `+
			`sleep 0.5; kill -9 $(ps -o pid,args | grep 'kubego_[c]ommand' | cut -c1-5)"}`,
		`{raw: "echo >>/kept/runs"}`,
		`{raw: "sleep 0.5; rmdir /work; mkdir /work; touch /work/new"}`,
		`{name: list, raw: "ls; wc -l </kept/runs"}`,
	)).OK()
	assert.Equal(t, "new\n1\n", run.Task("list").Get("stdout"))
}

func TestACommandAfterItsContainerWasRestarted(t *testing.T) {
	h := startBox(t)
	run := h.Playbook(inBox(
		`{raw: "(sleep 0.5; touch /stop) >/dev/null 2>&1 &"}`,
		onController(h, `k wait --for=jsonpath={.status.containerStatuses[0].restartCount}=1 pod/box --timeout=120s; k wait --for=condition=Ready pod/box`),
		`{name: after, raw: "wc -l </kept/starts; ls /stop 2>/dev/null || echo new"}`,
	)).OK()
	assert.Equal(t, "2\nnew\n", run.Task("after").Get("stdout"))
}

func TestACommandAfterItsPodWasDeleted(t *testing.T) {
	h := startBox(t)
	run := h.Playbook(inBox(
		`{kubego.core.k8s: {kind: Pod, name: box, namespace: "{{ ns }}", state: absent}, vars: {ansible_connection: local}}`,
		`{name: after, raw: hostname}`,
	))
	assert.Equal(t, "unreachable", run.Task("after").Status)
	assert.Contains(t, run.Task("after").Msg(), "not found")
}

func TestResetConnectionEndsTheWaitingShells(t *testing.T) {
	h := startBox(t)
	task, await, open := gate(t, h)
	playbook := h.StartPlaybook(inBox(
		`{raw: "until [ $(ps -o args | grep -c 'kubego_[c]ommand') = 3 ]; do sleep 0.1; done"}`,
		`meta: reset_connection`,
		locally(task),
		`{raw: echo after}`,
	))
	await()
	assert.Eventually(t, func() bool { return waitingShells(h) == 0 }, 20*time.Second, 100*time.Millisecond)
	open()
	playbook.Wait().OK()
	named, _ := audited(t, h)
	assert.Equal(t, []string{"true", "true", "echo after"}, named)
}

func TestAPolicyThatRefusesWaitingShells(t *testing.T) {
	h := startBox(t)
	h.Env["KUBECONFIG"] = h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Query().Get("stdin") == "true" {
			harness.Answer(w, http.StatusForbidden)
			return
		}
		pass.ServeHTTP(w, r)
	})
	run := h.Playbook(inBox(`{raw: "echo >>/kept/runs", loop: [1, 2, 3]}`, `{name: count, raw: "wc -l </kept/runs"}`)).OK()
	assert.Equal(t, "3\n", run.Task("count").Get("stdout"))
}

func TestAUserWhoMayOnlyExecLogsInOnce(t *testing.T) {
	h := startBox(t)
	plugin := h.Plugin(h.Admin.Server, "token="+h.ServiceAccount(`[{apiGroups: [""], resources: [pods/exec], verbs: [get, create]}]`).Token)
	h.Env["KUBECONFIG"] = plugin.Kubeconfig
	h.Playbook(inBox(`{raw: hostname}`), "-e", "ansible_kubectl_container=main").OK()
	assert.Equal(t, 1, plugin.Runs())
}

func TestACommandIsNotRepeatedWhenTheHelperDies(t *testing.T) {
	h := startBox(t)
	playbook := h.StartPlaybook(inBox(`{name: cut, raw: "echo >>/kept/runs; sleep 60"}`))
	h.Kubectl("exec", "box", "--", "sh", "-c", "until [ -e /kept/runs ]; do sleep 0.1; done")
	killHelper(t, h)
	assert.Contains(t, playbook.Wait().Task("cut").Msg(), "may have run, and was not repeated")
	assert.Equal(t, "\n", h.Kubectl("exec", "box", "--", "cat", "/kept/runs"))
}
