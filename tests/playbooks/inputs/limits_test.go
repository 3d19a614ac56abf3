package inputs_test

import (
	"fmt"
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

// capped runs a module with 1 GiB of memory, which none of the inputs here would fit in if taken whole.
func capped(h *harness.H, module, argsFile string) harness.Object {
	binary := filepath.Join(h.Checkout, "build/modules", module)
	return h.ParseJSON(h.Command("sh", "-c", `ulimit -d 1048576 && exec "$@"`, "sh", binary, argsFile).Stdout)
}

func hugeFile(t *testing.T, h *harness.H) string {
	path := h.WriteFile("huge", "")
	require.NoError(t, os.Truncate(path, 8<<30))
	return path
}

func TestOversizedFilesAreRefused(t *testing.T) {
	h := harness.New(t)
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 14; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	files := map[string]string{
		hugeFile(t, h):                `limit of \d+ MiB`,
		"/dev/zero":                   `(limit of \d+ MiB|not a regular file)`,
		h.WriteFile("laughs", laughs): "alias",
		h.WriteFile("long", "a: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+strings.Repeat("*a, ", 2000)+"]"): "alias",
		h.WriteFile("deep", "a: "+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)):                     "limit of 200 levels",
		h.WriteFile("deeper", "a: "+strings.Repeat("[", 1000000)):                                          "limit of 200 levels",
	}
	for _, r := range readers(h) {
		for path, want := range files {
			result := capped(h, r.module, h.WriteFile("args", harness.Object(r.args(path)).JSON()))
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
		assert.Regexp(t, `limit of \d+ MiB`, capped(h, test.module, h.WriteFile("args", test.args.JSON())).Text("msg"), test.args.JSON())
	}
}

func TestOversizedArgumentsAreRefused(t *testing.T) {
	h := harness.Offline(t)
	modules, err := os.ReadDir(filepath.Join(h.Checkout, "build/modules"))
	require.NoError(t, err)
	huge, deep := hugeFile(t, h), h.WriteFile("deep", `{"a": `+strings.Repeat("[", 1000000))
	for _, module := range modules {
		assert.Contains(t, capped(h, module.Name(), huge).Text("msg"), "limit of 256 MiB", module.Name())
		assert.Contains(t, capped(h, module.Name(), deep).Text("msg"), "limit of 200 levels", module.Name())
	}
}
