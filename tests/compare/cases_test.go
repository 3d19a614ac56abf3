//go:build compare

package compare

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/tests/harness"
)

const differencesSuffix = ".differences.yml"

// The cases take turns, so that one may drain the node.
func TestCases(t *testing.T) {
	files, err := fs.Glob(os.DirFS("cases"), "*.yml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		if strings.HasSuffix(file, differencesSuffix) {
			continue
		}
		name := strings.TrimSuffix(file, ".yml")
		t.Run(name, func(t *testing.T) {
			list := readIntended(t, name)
			theirs, ours := runCase(t, file, true), runCase(t, file, false)
			require.Equal(t, theirs.names, ours.names, "the two sides ran different tasks")
			var found []difference
			for i, task := range theirs.names {
				a, b := theirs.results[i], ours.results[i]
				// Two like failures compare as equal, and would prove nothing.
				if a["failed"] == true && b["failed"] == true && !strings.HasPrefix(task, "fails:") {
					t.Errorf("task %q failed on both sides, and its name does not start with \"fails:\": %v", task, b["msg"])
				}
				found = append(found, differences(task, "", a, b)...)
			}
			for _, text := range complaints(found, list) {
				t.Error(text)
			}
		})
	}
}

func readIntended(t *testing.T, name string) (list []intended) {
	text, err := os.ReadFile(filepath.Join("cases", name+differencesSuffix))
	if !os.IsNotExist(err) {
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(text, &list))
	}
	return list
}

type outcome struct {
	names   []string
	results []map[string]any
}

func runCase(t *testing.T, file string, reference bool) (o outcome) {
	h := harness.Serial(t)
	helm := h.Tool("helm3", "helm")
	if reference {
		h.Ansible = "reference"
		h.Env["PATH"] = filepath.Dir(helm) + ":" + h.Path()
		delete(h.Env, "ANSIBLE_COLLECTIONS_PATH")
	}
	require.NoError(t, os.CopyFS(h.Dir, os.DirFS("cases")))
	run := h.Playbook(`
		- hosts: localhost
		  gather_facts: false
		  ignore_errors: true
		  tasks:
		  - import_tasks: `+file,
		"--diff", "-e", harness.Object{"kubectl": h.Tool("cluster", "kubectl"), "helm": helm}.JSON()).OK()
	assert.NotEmpty(t, run.Tasks)

	names := strings.NewReplacer(h.Kubeconfig, "(kubeconfig)", filepath.Dir(h.Dir), "(dir)", h.Namespace, "(ns)")
	for _, task := range run.Tasks {
		if strings.HasPrefix(task.Name, "setup:") {
			assert.False(t, task.Failed(), "task %q failed: %s", task.Name, task.JSON())
			continue
		}
		result := withoutAnsibleKeys(task.Object)
		result["failed"], result["skipped"] = task.Failed(), task.Skipped()
		for i, warning := range task.Warnings() {
			task.List("warnings")[i] = warning
		}
		o.names = append(o.names, names.Replace(task.Name))
		o.results = append(o.results, normalize(result, names).(map[string]any))
	}
	return o
}

// withoutAnsibleKeys drops what tells of how a module ran rather than of what it
// did, from a loop's items too.
func withoutAnsibleKeys(result map[string]any) map[string]any {
	maps.DeleteFunc(result, func(key string, _ any) bool {
		return key == "invocation" || key == "exception" || key == "deprecations" || strings.HasPrefix(key, "_ansible_")
	})
	for _, item := range harness.Object(result).List("results") {
		if object, ok := item.(map[string]any); ok {
			withoutAnsibleKeys(object)
		}
	}
	return result
}
