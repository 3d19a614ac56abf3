package helm

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAtomicWhileCredentialsExpire(t *testing.T) {
	h := harness.New(t)
	kubeconfig, refusals := h.ExpiringCredentials(func(*http.Request) bool { return true })
	shop := with(release(h, "shop", write(t, h, "app", app)), args{"atomic": true, "kubeconfig": kubeconfig})
	assert.True(t, ok(t, h.Module("helm", shop)).Changed())
	assert.Greater(t, refusals(), 4)
	_, status := state(h, "shop")
	assert.Equal(t, "deployed", status)
}

func TestAtomicKeepsAHealthyReleaseAfterA401(t *testing.T) {
	t.Parallel()
	// A volume claim that nothing binds gives the wait something to read.
	waiting := with(app, files{"templates/claim.yaml": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shop},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`})
	for name, c := range map[string]struct {
		chart            files
		method, resource string
		// times is how many such requests are refused.
		times  int32
		status string
	}{
		"once for the record":  {app, http.MethodPut, "secrets", 1, "deployed"},
		"twice for the record": {app, http.MethodPut, "secrets", 2, "failed"},
		"for the wait":         {waiting, http.MethodGet, "persistentvolumeclaims", 1000, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			var applied atomic.Bool
			var refused atomic.Int32
			kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/configmaps") {
					applied.Store(true)
				}
				if applied.Load() && r.Method == c.method && strings.Contains(r.URL.Path, c.resource) && refused.Add(1) <= c.times {
					harness.Answer(w, http.StatusUnauthorized)
					return
				}
				pass.ServeHTTP(w, r)
			})
			result := h.Module("helm", with(release(h, "shop", write(t, h, "app", c.chart)), args{"atomic": true, "kubeconfig": kubeconfig, "timeout": 30}))
			assert.Positive(t, refused.Load())
			assert.True(t, result.Changed())
			assert.NotNil(t, h.Get("configmap", "shop"))
			_, status := state(h, "shop")
			assert.Equal(t, c.status, status)
			if c.status == "deployed" {
				ok(t, result)
				return
			}
			assert.Contains(t, failure(t, result), "401 Unauthorized")
			assert.Contains(t, result.Msg(), "atomic left the release as it is")
			assert.Equal(t, "Unauthorized", result.Get("reason"))
		})
	}
}
