package pods

import (
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// eachShell runs a test on BusyBox, and on this machine's sh and GNU tools.
func eachShell(t *testing.T, test func(t *testing.T, h *harness.H)) {
	t.Parallel()
	t.Run("busybox", func(t *testing.T) { test(t, start(t, "")) })
	t.Run("gnu", func(t *testing.T) { test(t, startOnly(t, withGNUTools)) })
}

// awaitNoCopy waits until the pod "app" runs no shell or tool of a copy.
func awaitNoCopy(t *testing.T, h *harness.H) {
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.NotRegexp(t, `read -r script|tar -|cat /`, h.Kubectl("exec", "app", "--", "/bin/ps", "-o", "args"))
	}, 30*time.Second, 200*time.Millisecond)
}

// stallingAfterAMegabyte gives a kubeconfig whose streams stop there until resume is called.
func stallingAfterAMegabyte(t *testing.T, h *harness.H) (kubeconfig string, stalled func() bool, resume func()) {
	var reached atomic.Bool
	resumed := make(chan struct{})
	return monitorStreams(h, inputNeedsSPDY(h), func(total int64) bool {
		if total > 1e6 {
			reached.Store(true)
			select {
			case <-resumed:
			case <-t.Context().Done():
			}
		}
		return true
	}), reached.Load, func() { close(resumed) }
}

func TestRefusedWriteFailsWithItsCause(t *testing.T) {
	h := startOnly(t, func(*harness.H) string {
		return pod("app", "", `securityContext: {runAsUser: 1000}, volumes: [{name: v, emptyDir: {medium: Memory, sizeLimit: 1Mi}}],
  containers: [{name: main, image: busybox, command: [sleep, "9999"], volumeMounts: [{name: v, mountPath: /small}]}]`)
	})
	h.WriteFile("site/index", "")
	writeRandomFile(t, filepath.Join(h.Dir, "site/noise"), 20)
	for remote, cause := range map[string]string{"/etc/x": "Permission denied", "/small/x": "No space left"} {
		for _, local := range []string{"site", "site/noise"} {
			res := h.Module("k8s_cp", onApp(h, map[string]any{"local_path": local, "remote_path": remote, "timeout": 60}))
			assert.Contains(t, res.Msg(), cause)
			assert.False(t, res.Changed(), res.Msg())
		}
	}
	assert.Empty(t, inApp(h, "ls -A /small"))

	put := h.Play(`
		- name: "fails: put"
		  ansible.builtin.script: site/noise
		  timeout: 60
		  vars: {ansible_connection: kubego.core.kubectl, ansible_kubectl_pod: app, ansible_kubectl_namespace: "{{ ns }}", ansible_remote_tmp: /small}
	`).Task("put")
	assert.Contains(t, put.Msg(), "No space left")
}

func TestInterruptedDownloadLeavesNothingBehind(t *testing.T) {
	eachShell(t, func(t *testing.T, h *harness.H) {
		inApp(h, "mkdir /site; head -c 40000000 /dev/zero >/site/large")
		download := func(kubeconfig string) map[string]any {
			return onApp(h, map[string]any{"kubeconfig": kubeconfig, "state": "from_pod", "remote_path": "/site", "local_path": "down/copy"})
		}
		interrupt := func(signal syscall.Signal) {
			kubeconfig, stalled, resume := stallingAfterAMegabyte(t, h)
			module := h.StartModule("k8s_cp", download(kubeconfig))
			require.Eventually(t, func() bool { return stalled() && runLocally(h, "find . -name '.kubego-*-*'") != "" }, time.Minute, 50*time.Millisecond)
			module.Signal(signal)
			module.Wait()
			resume()
			awaitNoCopy(t, h)
		}
		rerun := func() {
			assert.True(t, h.Module("k8s_cp", download(h.Kubeconfig)).Changed())
			assert.Equal(t, "down\ndown/copy\ndown/copy/large", runLocally(h, "find down"))
		}

		interrupt(syscall.SIGTERM)
		assert.Empty(t, runLocally(h, "ls -A down"))
		interrupt(syscall.SIGKILL)
		rerun()

		h.WriteFile("down/copy/large", "old")
		interrupt(syscall.SIGKILL)
		assert.Equal(t, "old", h.ReadFile("down/copy/large"))
		rerun()
	})
}

func TestCopyTimeout(t *testing.T) {
	h := start(t, "")
	writeRandomFile(t, filepath.Join(h.Dir, "noise"), 3)
	inApp(h, "mkdir /up")
	kubeconfig, _, resume := stallingAfterAMegabyte(t, h)

	res := h.Module("k8s_cp", onApp(h, map[string]any{"kubeconfig": kubeconfig, "local_path": "noise", "remote_path": "/up/file", "timeout": 2}))

	assert.Contains(t, res.Msg(), "the copy timed out after 2s (timeout)")
	resume()
	awaitNoCopy(t, h)
	// What was on its way may have been the whole file.
	assert.Contains(t, []string{"", runLocally(h, "md5sum <noise")}, inApp(h, `cd /up; for f in $(ls -A); do md5sum <$f; done`))
}

func TestForksCopyANewFolderToOnePlace(t *testing.T) {
	eachShell(t, func(t *testing.T, h *harness.H) {
		h.WriteFile("site/sub/index", "")
		writeRandomFile(t, filepath.Join(h.Dir, "site/noise"), 1)
		inApp(h, "mkdir /up")
		runLocally(h, "mkdir down")
		for _, args := range []map[string]any{
			{"local_path": "site", "remote_path": "/up/copy"},
			{"local_path": "down/copy", "remote_path": "/up/copy", "state": "from_pod"},
		} {
			var forks []*harness.ModuleProcess
			for range 6 {
				forks = append(forks, h.StartModule("k8s_cp", onApp(h, args)))
			}
			for _, fork := range forks {
				res := fork.Result()
				assert.False(t, res.Failed(), res.Msg())
			}
		}
		want := runLocally(h, "cd site; "+listing)
		assert.Equal(t, "copy\n"+want, inApp(h, "ls -A /up; cd /up/copy; "+listing))
		assert.Equal(t, "copy\n"+want, runLocally(h, "ls -A down; cd down/copy; "+listing))
	})
}
