package inputs_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestOversizedFilesAreRefused(t *testing.T) {
	h := harness.New(t)
	files := h.OversizedFiles()
	for _, r := range readers(h) {
		for path, want := range files {
			result := h.Capped(r.module, r.args(path))
			assert.Equal(t, true, result.Get("failed"), "%s as %s", path, r.name)
			assert.Regexp(t, path+".*"+want, result.Text("msg"), r.name)
		}
	}
}

func TestEndlessDownloadsAreRefused(t *testing.T) {
	h := harness.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		chunk := []byte(strings.Repeat("# more\n", 1<<14))
		for range 1 << 14 {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}))
	defer server.Close()
	readers(h)
	for _, test := range []struct {
		module string
		args   harness.Object
	}{
		{"k8s", harness.Object{"src": server.URL + "/app.yml"}},
		{"helm_template", harness.Object{"chart_ref": "chart", "values_files": []string{server.URL + "/values.yml"}}},
		{"helm_template", harness.Object{"chart_ref": server.URL + "/chart.tgz"}},
		{"helm_repository", harness.Object{"name": "endless", "url": server.URL}},
	} {
		assert.Regexp(t, `limit of \d+ MiB`, h.Capped(test.module, test.args).Text("msg"), test.args.JSON())
	}
}

func TestOversizedArgumentsAreRefused(t *testing.T) {
	h := harness.Offline(t)
	modules, err := os.ReadDir(filepath.Join(h.Checkout, "build/modules"))
	require.NoError(t, err)
	huge, deep := h.HugeFile(), h.WriteFile("deep", `{"a": `+strings.Repeat("[", 1000000))
	for _, module := range modules {
		assert.Contains(t, h.CappedFile(module.Name(), huge).Text("msg"), "limit of 256 MiB", module.Name())
		assert.Contains(t, h.CappedFile(module.Name(), deep).Text("msg"), "limit of 200 levels", module.Name())
	}
}
