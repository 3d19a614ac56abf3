package k8s_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// once passes every request on, except the first of the given method.
func once(h *harness.H, method string, fault harness.Fault) string {
	var spent atomic.Bool
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		first := r.Method == method && !spent.Swap(true)
		if first {
			fault(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	})
}

func answer(code int) harness.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "0")
		harness.Answer(w, code)
	}
}

func loseAnswer(_ http.ResponseWriter, r *http.Request, pass http.Handler) {
	pass.ServeHTTP(httptest.NewRecorder(), r)
	harness.Drop()
}

func TestWritesStayTruthfulThroughFaults(t *testing.T) {
	h := harness.New(t)
	for name, fault := range map[string]harness.Fault{"lost": loseAnswer, "409": answer(409), "429": answer(429), "500": answer(500), "503": answer(503)} {
		for _, step := range []struct{ method, state, value string }{{"POST", "present", "1"}, {"PATCH", "present", "2"}, {"DELETE", "absent", ""}} {
			result := h.Module("k8s", map[string]any{
				"kubeconfig": once(h, step.method, fault), "namespace": h.Namespace, "kind": "ConfigMap", "name": "app", "state": step.state,
				"definition": map[string]any{"data": map[string]any{"a": step.value}},
			})
			assert.False(t, result.Failed(), "%s %s: %s", name, step.method, result.Msg())
			assert.True(t, result.Changed(), "%s %s", name, step.method)
		}
	}
	assert.Empty(t, names(h, "configmaps"))

	generated := h.Module("k8s", map[string]any{"kubeconfig": once(h, "POST", loseAnswer), "namespace": h.Namespace, "kind": "ConfigMap", "generate_name": "one-"})
	assert.Contains(t, generated.Msg(), "the write may have been made")
	assert.True(t, generated.Changed())
	assert.Len(t, names(h, "configmaps"), 1)
}

func TestAnAdoptionThatFailsMidwayReportsAChange(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {a: b}}")
	result := h.Module("k8s", map[string]any{
		"namespace": h.Namespace, "kind": "ConfigMap", "name": "app", "apply": true, "server_side_apply": "field_manager=new adopt=true",
		"kubeconfig": h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if query := r.URL.Query(); query.Get("fieldManager") == "new" && !query.Has("dryRun") {
				harness.Answer(w, http.StatusForbidden)
			} else {
				pass.ServeHTTP(w, r)
			}
		}),
	})
	assert.Contains(t, result.Msg(), "handed over to new")
	assert.True(t, result.Changed())
}

func TestSignalDuringARecreation(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: app, finalizers: [example.com/held]}, immutable: true}")
	defer h.Kubectl("patch", "configmap/app", "--patch", `{"metadata": {"finalizers": null}}`)
	process := h.StartModule("k8s", map[string]any{
		"namespace": h.Namespace, "kind": "ConfigMap", "name": "app", "recreate_on_immutable": true, "definition": "data: {a: b}",
	})
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(h.Requests(), func(r harness.Request) bool { return r.Verb == "watch" })
	}, time.Minute, 100*time.Millisecond)
	process.Signal(syscall.SIGTERM)
	result := process.Result()
	assert.Contains(t, result.Msg(), "is being deleted, and the next run will create it")
	assert.True(t, result.Changed())
}

func TestAnAnswerThatIsNotAListFails(t *testing.T) {
	h := harness.New(t)
	result := h.Module("k8s_info", map[string]any{"kind": "Pod", "kubeconfig": h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Path == "/api/v1/pods" {
			fmt.Fprint(w, "{}")
		} else {
			pass.ServeHTTP(w, r)
		}
	})})
	assert.Contains(t, result.Msg(), "not a list")
}

func TestBrokenServers(t *testing.T) {
	h := harness.New(t)
	var strayRequests atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayRequests.Add(1) }))
	defer elsewhere.Close()
	for _, test := range []struct {
		want    string
		timeout int
		fault   harness.Fault
	}{
		{`timed out after 1s \(request_timeout\)`, 1, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { harness.Stall(r) }},
		{"request_timeout", 1, answer(429)},
		{"404 Not Found", 60, answer(404)},
		{"does not answer as a Kubernetes API", 60, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, "<html>") }},
		{"redirects to .* credentials are not sent", 60, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}},
	} {
		result := h.Module("k8s", map[string]any{
			"kubeconfig": h.FaultProxy(test.fault), "request_timeout": test.timeout,
			"namespace": h.Namespace, "kind": "ConfigMap", "name": "app", "state": "absent",
		})
		assert.True(t, result.Failed(), test.want)
		assert.Regexp(t, test.want, result.Msg())
	}
	assert.Zero(t, strayRequests.Load())
}
