package k8s_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestAnExpiredPluginCredentialIsRenewed(t *testing.T) {
	h := harness.New(t)
	h.NeedPods()
	var watched atomic.Bool
	kubeconfig, refusals := h.ExpiringCredentials(func(r *http.Request) bool {
		if r.URL.Query().Has("watch") {
			watched.Store(true)
		}
		return true
	})
	created := h.Module("k8s", map[string]any{"kubeconfig": kubeconfig, "namespace": h.Namespace, "wait": true, "definition": `{apiVersion: v1, kind: Pod,
		metadata: {name: app}, spec: {automountServiceAccountToken: false, terminationGracePeriodSeconds: 0, containers: [{name: app, image: nginx}]}}`})
	require.False(t, created.Failed(), created.Msg())
	assert.True(t, created.Changed())
	assert.True(t, watched.Load())

	before := refusals()
	ran := h.Module("k8s_exec", map[string]any{"kubeconfig": kubeconfig, "namespace": h.Namespace, "pod": "app", "command": "sh -c 'echo once >> /tmp/runs; cat /tmp/runs'"})
	assert.Equal(t, "once", strings.TrimSpace(ran.Text("stdout")), ran.Msg())
	assert.Greater(t, refusals(), before)
}
