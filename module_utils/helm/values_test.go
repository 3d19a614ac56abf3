package helm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

func TestValuesAreReadAsHelmReadsThem(t *testing.T) {
	file := []byte("a: [0644, on, 1e3, 2001-01-01, '1', 12345678901234567890, ~, =, 1.10]\n1: x\nb: |\n  ---\n  two\n")
	var want map[string]any
	require.NoError(t, yaml.Unmarshal(file, &want))
	path, task := filepath.Join(t.TempDir(), "values.yml"), ansible.NewTask("helm")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	got, err := Values{ValuesFiles: []string{path}}.merge(t.Context(), task, Downloads{}.Home(task))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
