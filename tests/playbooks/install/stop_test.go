package install

import (
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// stuckTask makes two ConfigMaps. The first is named after Ansible's worker process, for stallingProxy.
const stuckTask = `
      kubego.core.k8s:
        kubeconfig: "{{ stalling }}"
        request_timeout: 600
        namespace: "{{ ns }}"
        definition:
          - {kind: ConfigMap, metadata: {name: "worker-{{ lookup('pipe', 'echo $PPID') }}"}}
          - {kind: ConfigMap, metadata: {name: late}}
      loop: [1, 2]
      ignore_errors: true`

// stallingProxy holds each read of a ConfigMap "worker-<pid>", calls interrupt, and expects the module to
// hang up. It gives the number of modules that have.
func stallingProxy(t *testing.T, h *harness.H, interrupt func(worker int)) *atomic.Int32 {
	var stopped atomic.Int32
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		worker, err := strconv.Atoi(strings.TrimPrefix(path.Base(r.URL.Path), "worker-"))
		if err != nil {
			pass.ServeHTTP(w, r)
			return
		}
		interrupt(worker)
		select {
		case <-r.Context().Done():
			stopped.Add(1)
		case <-time.After(30 * time.Second):
			t.Error("the module did not stop")
			pass.ServeHTTP(w, r)
		}
	})
	require.NoError(t, os.Chmod(kubeconfig, 0o644))
	h.Vars["stalling"] = kubeconfig
	return &stopped
}

func TestModuleStopsAtItsTasksTimeout(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		needSudo(h)
		// The timeout is an alarm in the worker. Raising it here makes sure that the module is at work by then.
		stopped := stallingProxy(t, h, func(worker int) { assert.NoError(t, syscall.Kill(worker, syscall.SIGALRM)) })

		run := h.Playbook(`
- hosts: localhost
  gather_facts: false
  timeout: 600
  vars: {stalling: ` + h.Vars["stalling"].(string) + `, ansible_system_tmpdirs: [` + openFolder(t, h, "temporary") + `]}
  tasks:
    - name: plain` + stuckTask + `
    - name: become` + stuckTask + `
      become: true
      become_user: nobody
`).OK()

		assert.True(t, run.Task("plain").Failed())
		assert.True(t, run.Task("become").Failed())
		assert.Eventually(t, func() bool { return stopped.Load() == 4 }, time.Minute, 10*time.Millisecond, run.Output)
		assert.Empty(t, harness.Writes(h.Requests()))
		assert.Empty(t, names(t, h.Env["TMPDIR"], "*"))
	})
}

func TestModuleStopsWhenItsPlaybookIsKilled(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		workers := make(chan int, 2)
		stopped := stallingProxy(t, h, func(worker int) { workers <- worker })
		playbook := h.StartPlaybook(`
- hosts: localhost
  gather_facts: false
  vars: {stalling: ` + h.Vars["stalling"].(string) + `}
  tasks:
    - name: plain` + stuckTask)
		require.Eventually(t, func() bool { return len(workers) > 0 }, 2*time.Minute, 10*time.Millisecond)
		worker := <-workers

		playbook.Signal(syscall.SIGKILL)

		assert.Eventually(t, func() bool { return stopped.Load() == 1 && hasEnded(worker) }, time.Minute, 10*time.Millisecond)
		assert.Empty(t, workers, "the loop's next item must not start")
		assert.Empty(t, harness.Writes(h.Requests()))
	})
}

// hasEnded is also true of an orphan that nobody has reaped.
func hasEnded(pid int) bool {
	command, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return len(command) == 0
}

func TestRemoteModuleStopsAtItsTasksTimeout(t *testing.T) {
	h := harness.New(t)
	stopped := stallingProxy(t, h, func(int) {})
	run := startTarget(t, h, "", "").playbook(map[string]map[string]any{"remote": {"ansible_pipelining": true}}, `
- hosts: targets
  gather_facts: false
  module_defaults: {group/kubego.core.k8s: {kubeconfig: `+h.Vars["stalling"].(string)+`, namespace: "{{ ns }}"}}
  tasks:
    - {name: upload, kubego.core.k8s_info: {kind: ConfigMap}}
    - {name: stuck, kubego.core.k8s: {kind: ConfigMap, name: worker-1, request_timeout: 600}, timeout: 20}
`)

	assert.True(t, run.Task("stuck").Failed())
	assert.Eventually(t, func() bool { return stopped.Load() == 1 }, time.Minute, 10*time.Millisecond)
	assert.Empty(t, harness.Writes(h.Requests()))
}
