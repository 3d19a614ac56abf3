package helm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// laggingDiscovery gives a kubeconfig for a server that hides a group from its next few lists of all
// kinds, and from as many requests for the group's own, each time that a CRD is created.
func laggingDiscovery(t *testing.T, h *harness.H, group string) string {
	var stale, staleGroup atomic.Int32
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/customresourcedefinitions") {
			stale.Store(4)
			staleGroup.Store(4)
		}
		switch {
		case r.URL.Path == "/apis/"+group+"/v1" && staleGroup.Add(-1) >= 0:
			harness.Answer(w, http.StatusNotFound)
		case r.URL.Path == "/apis" && stale.Add(-1) >= 0:
			answer := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			pass.ServeHTTP(answer, r)
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			_, err := io.WriteString(w, strings.ReplaceAll(answer.Body.String(), group, "hidden.example.com"))
			assert.NoError(t, err)
		default:
			pass.ServeHTTP(w, r)
		}
	})
}

func TestDiscoveryThatLagsBehindACRD(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"crds", "templates"} {
		t.Run(folder, func(t *testing.T) {
			h := harness.New(t)
			group := h.Namespace + ".example.com"
			widgets := "widgets." + group
			t.Cleanup(func() { h.Kubectl("delete", "crd", widgets, "--ignore-not-found", "--wait=false") })
			chart := files{folder + "/crd.yaml": crd(group)}
			shop := with(release(h, "shop", "app"), args{"kubeconfig": laggingDiscovery(t, h, group), "wait": true, "repair_drift": true})
			if folder == "templates" {
				// The next task may count on the kind, and a repair must bring it back before its objects.
				write(t, h, "app", with(app, chart))
				ok(t, h.Module("helm", shop))
			}
			chart["templates/widget.yaml"] = widget(group)
			write(t, h, "app", with(app, chart))
			ok(t, h.Module("helm", shop))
			if folder == "templates" {
				h.Kubectl("delete", "crd", widgets)
				ok(t, h.Module("helm", shop))
			}
			assert.NotNil(t, h.Get(widgets, "one"))
		})
	}
}
