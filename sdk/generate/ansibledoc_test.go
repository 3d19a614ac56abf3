package generate

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/sdk/project"
)

// generatorFor has one package of its own, "m", whose type result has these fields.
func generatorFor(t *testing.T, fields string) *generator {
	source := project.Package{Dir: t.TempDir(), GoFiles: []string{"m.go"}}
	require.NoError(t, json.Unmarshal([]byte(`{"Module": {"Main": true}}`), &source))
	require.NoError(t, os.WriteFile(filepath.Join(source.Dir, "m.go"), []byte("package m\ntype result struct {\n"+fields+"\n}"), 0o644))
	return &generator{Project: &project.Project{Dir: source.Dir}, packages: &project.Packages{ByPath: map[string]project.Package{"m": source}}, comments: map[string]*comments{}}
}

func returnsOfKey(g *generator, kind string) dict {
	key := ansible.Option{Name: "key", Type: kind, Source: "m.result.Key"}
	return g.returnEntries(module{added: "1.9.0", Description: ansible.Description{Returns: []ansible.Option{key}}})
}

func TestWhatDirectivesSayOfAReturnValue(t *testing.T) {
	for field, want := range map[string]string{
		"Key []int `json:\"key\"`":                   "returned: success",
		"Key []int `json:\"key,omitempty\"`":         "returned: when it has a value",
		"//kubego:returned with `wait`\nKey []int":   "returned: with C(wait)",
		"//kubego:sample [1, 2]\nKey []int":          "returned: success, sample: [1, 2]",
		"//kubego:added 1.10.0\nKey []int":           "returned: success, version_added: 1.10.0",
		"//kubego:added 1.9.0\nKey []int // as old.": "returned: success",
	} {
		g := generatorFor(t, "// The key.\n"+field)
		assert.YAMLEq(t, "key: {description: [The key.], type: list, "+want+"}", plainYAML(returnsOfKey(g, "list")), field)
		assert.Empty(t, g.faults, field)
	}
}

func TestFaultyDirectives(t *testing.T) {
	for directive, message := range map[string]string{
		"//kubego:since 1.0.0":                 "there is no //kubego:since",
		"//kubego:added 1.0":                   "needs a version such as",
		"//kubego:returned":                    "with its value on the same line",
		"//kubego:sample a\n//kubego:sample b": "must be given once",
		"//kubego:sample 2":                    "the sample of m.result.Key must be YAML of the type str",
		"//kubego:sample {":                    "must be YAML",
	} {
		g := generatorFor(t, "// The key.\n"+directive+"\nKey string")
		returnsOfKey(g, "str")
		assert.ErrorContains(t, errors.Join(g.faults...), message, directive)
	}
}

func TestRawStringChoosesItsQuotes(t *testing.T) {
	literal, ok := rawString(`a: """\n"""` + "\n")
	assert.True(t, ok)
	assert.Equal(t, "r'''\n"+`a: """\n"""`+"\n'''", literal)
	_, ok = rawString(`""" '''`)
	assert.False(t, ok)
}

func TestCredits(t *testing.T) {
	assert.Equal(t, []string{"Ada (@ada)", "The team (!UNKNOWN)", "Bo <bo@example.com> (!UNKNOWN)"}, credits([]string{"Ada (@ada)", "The team", "Bo <bo@example.com>"}))
}

func TestADefaultIsShownAsATaskWouldGiveIt(t *testing.T) {
	for want, value := range map[string]any{`{"a": "<b>"}`: `{"a": "<b>"}`, `a\n`: "a\n", `["a"]`: []any{"a"}} {
		assert.Equal(t, want, defaultText(ansible.Option{Default: value}))
	}
}
