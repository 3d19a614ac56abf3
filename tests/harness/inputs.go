package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

// SavedForms gives one block-style YAML dictionary in each form that users save it in.
func SavedForms(t *testing.T, clean string) map[string]string {
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	asJSON, err := yaml.YAMLToJSON([]byte(clean))
	require.NoError(t, err)
	return map[string]string{
		"crlf":       windows,
		"bom":        "\ufeff" + clean,
		"utf16":      utf16,
		"comments":   "# head\n\n" + clean + "# tail",
		"separators": "--- # the only one\n" + clean + "--- # nothing more\n",
		"empty":      "---\n# nothing yet\n---\n" + clean + "---\n---\n",
		"merge":      "<<: &all\n  " + strings.ReplaceAll(strings.TrimSuffix(clean, "\n"), "\n", "\n  ") + "\n",
		"json":       string(asJSON),
	}
}

// HugeFile makes a sparse file of 8 GiB.
func (h *H) HugeFile() string {
	path := h.WriteFile("huge", "")
	require.NoError(h.t, os.Truncate(path, 8<<30))
	return path
}

// OversizedFiles makes a YAML file past each limit, and gives for each path a pattern of its refusal.
func (h *H) OversizedFiles() map[string]string {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 14; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	return map[string]string{
		h.HugeFile():                  `limit of \d+ MiB`,
		"/dev/zero":                   `(limit of \d+ MiB|not a regular file)`,
		h.WriteFile("laughs", laughs): "alias",
		h.WriteFile("long", "a: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+strings.Repeat("*a, ", 2000)+"]"): "alias",
		h.WriteFile("deep", "a: "+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)):                     "limit of 200 levels",
		h.WriteFile("deeper", "a: "+strings.Repeat("[", 1000000)):                                          "limit of 200 levels",
	}
}

// Capped runs a module with 1 GiB of memory, and gives its result.
func (h *H) Capped(module string, args Object) Object {
	h.t.Helper()
	return h.CappedFile(module, h.scratchFile(args.JSON()))
}

// CappedFile is Capped for arguments in a file.
func (h *H) CappedFile(module, path string) Object {
	h.t.Helper()
	run := h.Command("sh", "-c", `ulimit -d 1048576 && exec "$@"`, "sh", filepath.Join(h.Checkout, "build", "modules", module), path)
	require.NotEmpty(h.t, run.Stdout, "the module printed no result; its stderr: %.1000s", run.Stderr)
	return h.ParseJSON(run.Stdout)
}
