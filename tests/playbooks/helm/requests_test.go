package helm

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAnUnchangedReleaseIsReadSideBySide(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "source", "--from-literal", "host=one")
	host := `{{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.host }}`
	shop := release(h, "shop", write(t, h, "app", with(app, files{
		"templates/facts.yaml": configMap("facts", `a: '{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "apps/v1" }} `+host+host+`'`),
	})))
	ok(t, h.Module("helm", shop))

	// No request is answered until all of the first round have arrived.
	namespace := "/api/v1/namespaces/" + h.Namespace
	firstRound := []string{namespace + "/secrets", "/version", "/api", "/apis", "/api/v1"}
	var mutex sync.Mutex
	var paths []string
	arrived := make(chan struct{})
	proxy := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		mutex.Lock()
		paths = append(paths, r.URL.Path)
		if len(paths) == len(firstRound) {
			close(arrived)
		}
		mutex.Unlock()
		select {
		case <-arrived:
		case <-time.After(20 * time.Second):
			t.Errorf("%s was not sent side by side with the others", r.URL.Path)
		}
		pass.ServeHTTP(w, r)
	})
	assert.False(t, ok(t, h.Module("helm", with(shop, args{"kubeconfig": proxy}))).Changed())
	mutex.Lock()
	defer mutex.Unlock()
	if h.KubernetesBefore("1.30") {
		// Without aggregated discovery, .Capabilities takes a request for each group version.
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(path, "/apis/") })
	}
	assert.ElementsMatch(t, append(firstRound, namespace+"/configmaps/source"), paths)
}
