package helm

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// serveCounting serves app, counts the downloads of its archive, and moves Helm's content cache to the folder content.
func serveCounting(t *testing.T, h *harness.H) (address string, downloads *atomic.Int32) {
	h.Env["HELM_CONTENT_CACHE"] = filepath.Join(h.Dir, "content")
	charts, downloads := publish(t, h, app), &atomic.Int32{}
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			downloads.Add(1)
		}
		charts.ServeHTTP(w, r)
	})), downloads
}

// forgetArchives makes the next task download its chart again.
func forgetArchives(t *testing.T, h *harness.H) { h.Env["HELM_CONTENT_CACHE"] = t.TempDir() }

func TestAnArchiveIsDownloadedOnce(t *testing.T) {
	h := harness.Offline(t)
	address, downloads := serveCounting(t, h)
	render := args{"chart_ref": "app", "chart_repo_url": address}
	ok(t, h.Module("helm_template", with(render, checkMode)))
	assert.NoDirExists(t, h.Env["HELM_CONTENT_CACHE"])

	downloads.Store(0)
	ok(t, h.Module("helm_template", render))
	ok(t, h.Module("helm_repository", args{"name": "public", "url": address}))
	ok(t, h.Module("helm_pull", args{"chart_ref": "public/app", "destination": "pulled"}))
	top := write(t, h, "top", files{"Chart.yaml": chartYAML("top", "0.1.0") + "dependencies: [{name: app, alias: shop, version: ^0.1, repository: '@public'}]\n"})
	ok(t, h.Module("helm_template", args{"chart_ref": top, "dependency_update": true}))
	assert.EqualValues(t, 1, downloads.Load())
	for _, copied := range []string{"pulled", "top/charts"} {
		assert.Equal(t, h.ReadFile("repo/app-0.1.0.tgz"), h.ReadFile(copied+"/app-0.1.0.tgz"))
	}
}

func TestTheCacheOfHelm4IsShared(t *testing.T) {
	h := harness.Offline(t)
	address, downloads := serveCounting(t, h)
	delete(h.Env, "HELM_CONTENT_CACHE")
	ok(t, h.Module("helm_repository", args{"name": "public", "url": address}))
	h.Command(h.Tool("helm4", "helm"), "template", "public/app").OK()
	ok(t, h.Module("helm_template", args{"chart_ref": "public/app"}))
	assert.EqualValues(t, 1, downloads.Load())
}

func TestACachedArchiveServesOnlyWithTheRightDigest(t *testing.T) {
	h := harness.Offline(t)
	address, downloads := serveCounting(t, h)
	render := func() string {
		return ok(t, h.Module("helm_template", args{"chart_ref": "app", "chart_repo_url": address})).Text("stdout")
	}
	want := render()
	cached, err := filepath.Glob(filepath.Join(h.Dir, "content/*/*"))
	require.NoError(t, err)
	require.Len(t, cached, 1)
	require.NoError(t, os.Truncate(cached[0], 100))
	assert.Equal(t, want, render())
	assert.Equal(t, want, render())
	assert.EqualValues(t, 2, downloads.Load(), "a damaged file is replaced")

	publish(t, h, edited(app, "values.yaml", "red", "blue"))
	assert.Contains(t, render(), "blue", "the same version was published again")

	h.Env["HELM_CONTENT_CACHE"] = h.WriteFile("not a folder", "")
	assert.Contains(t, render(), "blue")
}
