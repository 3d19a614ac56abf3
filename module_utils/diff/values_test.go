package diff

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

func TestWithoutValuesKeepsWhichFieldsChange(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		paths         []string
	}{
		"a text":            {"{a: hunter1, b: hunter}", "{a: hunter2, b: hunter}", []string{"a"}},
		"a number":          {"{a: 1234}", "{a: 1235}", []string{"a"}},
		"a key called name": {"{data: {name: hunter1}}", "{data: {name: hunter2}}", []string{"data.name"}},
		"words":             {"{args: [hunter1, x]}", "{args: [x]}", []string{"args"}},
		"named items":       {"{env: [{name: b, value: hunter}]}", "{env: [{name: a, value: hunter1}, {name: b, value: hunter}]}", []string{"env[name=a]"}},
		"other items":       {"{rules: [{host: hunter}, {host: hunter1}]}", "{rules: [{host: hunter}, {host: hunter2}]}", []string{"rules[1].host"}},
		"owners":            {"{managedFields: {a: {'v:hunter1': {}}}}", "{managedFields: {b: {'v:hunter1': {}}}}", []string{"managedFields"}},
		"another type":      {"{a: hunter1}", "{a: {b: hunter1}}", []string{"a"}},
	} {
		var before, after map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(c.before), &before))
		require.NoError(t, yaml.Unmarshal([]byte(c.after), &after))
		masked := WithoutValues(ansible.Diff{Before: before, After: after})
		text, err := yaml.Marshal(masked)
		require.NoError(t, err)
		assert.NotRegexp(t, "hunter|123", string(text), name)
		var paths []string
		for _, field := range Fields(masked) {
			paths = append(paths, field.Path)
		}
		assert.Equal(t, c.paths, paths, name)
	}
}
