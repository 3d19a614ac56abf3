//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const (
	runtimeTasks = 30
	runtimeGoal  = 2
)

// TestRuntime times a module of the example collection against one in Python that does the same.
func TestRuntime(t *testing.T) {
	rows := []string{"| Playbook | Python | Go | Floor | Ratio | Goal |", "|---|---|---|---|---|---|"}
	for _, way := range []struct {
		name, title     string
		ssh, pipelining bool
	}{
		{"local", "30 `json_key` tasks that each set a key, locally", false, false},
		{"ssh", "the same over SSH", true, false},
		{"pipelining", "the same over SSH with `pipelining`", true, true},
	} {
		t.Run(way.name, func(t *testing.T) {
			b := newRuntimeBench(t)
			vars := map[string]any{"ansible_connection": "local"}
			if way.ssh {
				vars = b.StartSSHD("", "").Vars
			}
			vars["ansible_python_interpreter"], vars["ansible_pipelining"] = b.Tool("reference", "python"), way.pipelining
			seconds := b.timeJSONKey(vars)
			rows = append(rows, fmt.Sprintf("| %s | %.1f s | %.2f s | %.2f s | %.1fx | %dx |", way.title, seconds[0], seconds[1], seconds[2], seconds[0]/seconds[1], runtimeGoal))
		})
	}
	fmt.Printf("\n%s\n\n", strings.Join(rows, "\n"))
}

// newRuntimeBench installs the example collection, and puts the Python module in the playbooks' library.
func newRuntimeBench(t *testing.T) bench {
	b := newBench(t)
	install := exec.Command(filepath.Join(b.Checkout, "build/kubego-sdk"), "install",
		"--dir", filepath.Join(b.Checkout, "examples/settings"), "--collections-path", filepath.Join(b.Home, ".ansible/collections"))
	output, err := install.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, os.CopyFS(filepath.Join(b.Dir, "library"), os.DirFS("testdata/library")))
	return b
}

// timeJSONKey returns the seconds of Python, Go and the floor on a host with these variables.
func (b bench) timeJSONKey(vars map[string]any) []float64 {
	inventory := b.WriteFile("inventory.json", harness.Object{"all": map[string]any{"hosts": map[string]any{"localhost": vars}}}.JSON())
	file := filepath.Join(b.Dir, "settings.json")
	task := fmt.Sprintf("json_key: {path: %q, key: server.key_INDEX, value: INDEX}", file)
	python := b.playbook("ansible.legacy", "CORE."+task, runtimeTasks, runtimeTasks)
	ours := b.playbook("example.settings", "CORE."+task, runtimeTasks, runtimeTasks)
	floor := b.playbook("floor", "debug: {msg: hello}", runtimeTasks, 0)
	reset := func() { b.WriteFile(filepath.Base(file), "{\n  \"name\": \"shop\"\n}\n") }

	// These untimed runs warm the caches, the host's among them.
	reset()
	python("-i", inventory)
	written := b.ReadFile(file)
	reset()
	ours("-i", inventory)
	require.Equal(b.t, written, b.ReadFile(file), "both must write the same file")

	return medians(reset, func() { python("-i", inventory) }, func() { ours("-i", inventory) }, func() { floor("-i", inventory) })
}
