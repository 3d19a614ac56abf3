package harness

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
)

func TestFaultProxy(t *testing.T) {
	h := New(t)
	var fault atomic.Value
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch fault.Load() {
		case "refuse":
			Answer(w, http.StatusConflict)
		case "stall":
			Stall(r)
		case "lose the answer":
			pass.ServeHTTP(httptest.NewRecorder(), r)
			Drop()
		}
	})
	create := func(how string, flags ...string) string {
		fault.Store(how)
		h.WriteFile("a.json", `{"metadata": {"name": "a"}}`)
		run := h.Command(h.Tool("cluster", "kubectl"), append(flags, "--kubeconfig", kubeconfig,
			"create", "--raw", "/api/v1/namespaces/"+h.Namespace+"/configmaps", "-f", "a.json")...)
		assert.NotZero(t, run.Code)
		return run.Stderr
	}
	assert.Contains(t, create("refuse"), "(Conflict): injected fault")
	assert.Regexp(t, "Timeout|deadline", create("stall", "--request-timeout=200ms"))
	assert.Nil(t, h.Get("configmap", "a"))
	assert.Contains(t, create("lose the answer"), "EOF")
	assert.NotNil(t, h.Get("configmap", "a"))
}

func TestWatchesAndExecPassThroughBothProxies(t *testing.T) {
	h := New(t)
	h.NeedPods()
	tunnel := ConnectProxy(t, "user:secret")
	h.Env["KUBECONFIG"] = h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) { pass.ServeHTTP(w, r) })
	kubectl := func(args ...string) *Run {
		return h.Command(h.Tool("cluster", "kubectl"), append([]string{"-n", h.Namespace}, args...)...)
	}
	kubectl("config", "set-cluster", "test", "--proxy-url", tunnel.URL).OK()
	assert.Contains(t, kubectl("get", "--raw", "/version").Stderr, "Proxy Authentication Required")

	kubectl("config", "set-cluster", "test", "--proxy-url", strings.Replace(tunnel.URL, "//", "//user:secret@", 1)).OK()
	h.Kubectl("run", "web", "--image", "nginx")
	kubectl("wait", "--for", "condition=Ready", "pod/web", "--timeout", "3m").OK()
	assert.Equal(t, "web\n", kubectl("exec", "web", "--", "hostname").OK().Stdout)
	assert.Contains(t, tunnel.Headers()[0].Get("User-Agent"), "Go-http-client")

	requests := h.Requests()
	assert.Equal(t, "exec", requests[len(requests)-1].ObjectRef.Subresource)
	assert.Empty(t, Writes(requests))
}

func TestPrivateClusterKeepsItsDataOverARestart(t *testing.T) {
	h := Private(t, "--runtime-config=autoscaling/v2=false")
	h.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`)
	h.RestartAPIServer()
	require.NotNil(t, h.Get("configmap", "a"))
	assert.NotContains(t, h.Kubectl("api-versions"), "autoscaling/v2")

	h.Env["KUBECONFIG"] = h.WriteFile("token", cluster.Credentials{Server: h.Admin.Server, CA: h.Admin.CA, Token: h.Token}.Kubeconfig())
	assert.Contains(t, h.Command(h.Tool("cluster", "kubectl"), "auth", "whoami").OK().Stdout, cluster.TokenUser)
}
