package helm

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestDiscoveryThatLagsBehindACRD(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	t.Cleanup(func() { h.Kubectl("delete", "crd/widgets."+group, "--ignore-not-found", "--wait=false") })
	var mutex sync.Mutex
	var earlier *httptest.ResponseRecorder
	stale := 0
	lagging := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/customresourcedefinitions") {
			mutex.Lock()
			stale = 4
			mutex.Unlock()
		}
		if r.URL.Path != "/apis" {
			pass.ServeHTTP(w, r)
			return
		}
		mutex.Lock()
		defer mutex.Unlock()
		if stale--; stale < 0 {
			earlier = httptest.NewRecorder()
			pass.ServeHTTP(earlier, r)
		}
		maps.Copy(w.Header(), earlier.Header())
		_, _ = w.Write(earlier.Body.Bytes())
	})
	chart := write(t, h, "app", with(app, files{"crds/widget.yaml": crd(group), "templates/widget.yaml": widget(group)}))
	ok(t, h.Module("helm", with(release(h, "shop", chart), args{"kubeconfig": lagging})))
	assert.NotNil(t, h.Get("widgets."+group, "one"))
}
