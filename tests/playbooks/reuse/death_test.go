package reuse

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func isPost(r *http.Request) bool { return r.Method == http.MethodPost && !r.URL.Query().Has("dryRun") }

func killHelper(t *testing.T, h *harness.H) {
	running := helpers(h)
	if assert.Len(t, running, 1) {
		assert.NoError(t, syscall.Kill(running[0], syscall.SIGKILL))
	}
}

// killingProxy returns a kubeconfig. At the first request that matches, the API server acts and the helper is killed before it hears of that.
func killingProxy(t *testing.T, h *harness.H, matches func(*http.Request) bool) string {
	var done atomic.Bool
	t.Cleanup(func() { assert.True(t, done.Load(), "no request matched") })
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if !matches(r) || done.Swap(true) {
			pass.ServeHTTP(w, r)
			return
		}
		pass.ServeHTTP(httptest.NewRecorder(), r)
		killHelper(t, h)
		harness.Stall(r)
	})
}

func TestAHelperThatDiesInARead(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBECONFIG"] = killingProxy(t, h, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/default") })
	run := h.Play("[{name: read, " + read + "}, {" + read + "}]")
	assert.Len(t, run.Task("read").List("resources"), 1)
}

func TestAHelperThatDiesInAWrite(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBECONFIG"] = killingProxy(t, h, isPost)
	task := h.Play(`[{name: write, kubego.core.k8s: {kind: ConfigMap, name: a, namespace: "{{ ns }}"}}]`).Task("write")
	assert.True(t, task.Changed())
	assert.Len(t, harness.Writes(task.Requests()), 1)
}

func TestAHelperThatDiesInAWriteThatCannotBeChecked(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBECONFIG"] = killingProxy(t, h, isPost)
	task := h.Play(`[{name: "fails: write", kubego.core.k8s: {kind: ConfigMap, generate_name: a-, namespace: "{{ ns }}"}}]`).Task("write")
	assert.Contains(t, task.Msg(), "may have been made")
	assert.Len(t, harness.Writes(task.Requests()), 1)
}

func TestAHelperThatDiedIsReplaced(t *testing.T) {
	c := newCloud(t, "")
	playbook, _, open := startHeld(t, c)
	killHelper(t, c.H)
	awaitNoHelper(t, c.H)
	open()
	playbook.Wait().OK()
	assert.Equal(t, 2, c.plugin.Runs())
}

func TestAHelperThatIsStuckIsDoneWithout(t *testing.T) {
	c := newCloud(t, "")
	playbook, helper, open := startHeld(t, c)
	require.NoError(t, syscall.Kill(helper, syscall.SIGSTOP))
	defer func() { assert.NoError(t, syscall.Kill(helper, syscall.SIGCONT)) }()
	open()
	playbook.Wait().OK()
}
