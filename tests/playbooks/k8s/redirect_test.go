package k8s_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestADoubledSlashInHostStillWrites(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app"))
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		// Like any Go server's, this router redirects a path that is not clean.
		router := http.NewServeMux()
		router.Handle("/k8s/", http.StripPrefix("/k8s", pass))
		assert.NotContains(t, r.URL.Path, "//")
		router.ServeHTTP(w, r)
	})
	host := regexp.MustCompile(`https://[\d.:]+`).FindString(h.ReadFile(kubeconfig)) + "//k8s/"
	result := h.Module("k8s", map[string]any{
		"kubeconfig": kubeconfig, "host": host, "kind": "ConfigMap", "name": "app", "namespace": h.Namespace, "definition": "data: {a: new}",
	})
	assert.True(t, result.Changed(), result.Msg())
	assert.Equal(t, "new", h.Get("configmap", "app").Get("data.a"))
}

func TestARedirectedWriteFails(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app"))
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method != http.MethodGet {
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
			return
		}
		pass.ServeHTTP(w, r)
	})
	for _, state := range []string{"present", "absent"} {
		result := h.Module("k8s", map[string]any{
			"kubeconfig": kubeconfig, "state": state, "kind": "ConfigMap", "name": "app", "namespace": h.Namespace, "definition": "data: {a: new}",
		})
		assert.Regexp(t, "ConfigMap.*app.*302 Found.*would turn it into a GET", result.Msg())
		assert.False(t, result.Changed())
	}
}
