package generate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/sdk/project"
)

func TestSplitSource(t *testing.T) {
	for source, want := range map[string][2]string{
		"kubego/modules/k8s.options.Name":           {"kubego/modules/k8s", "options.Name"},
		"example.com/a.b/c.v2.options.Name":         {"example.com/a.b/c.v2", "options.Name"},
		"example.com/a.page[example.com/b.T].Items": {"example.com/a", "page.Items"},
		"..Name": {"", ".Name"},
	} {
		importPath, field := splitSource(source)
		assert.Equal(t, want, [2]string{importPath, field}, source)
	}
}

func TestActionPluginIsCopiedWithTheRuntimeAlone(t *testing.T) {
	g := &generator{files: map[string]string{}}
	g.addActionPlugin()
	for _, name := range []string{"action/run_module.py", "action/__init__.py", "plugin_utils/runtime/__init__.py", "plugin_utils/runtime/binaries/remote_cache.sh"} {
		assert.Contains(t, g.files, "plugins/"+name)
	}
	for _, name := range []string{"plugin_utils/inventory/base.py", "plugin_utils/plan/merge.py", "plugin_utils/module_table.py"} {
		assert.NotContains(t, g.files, "plugins/"+name)
	}
	for name, text := range g.files {
		assert.True(t, IsGenerated(text), name)
		assert.NotContains(t, text, "ansible_collections.kubego", name)
	}
}

func TestWriteTouchesOnlyGeneratedFiles(t *testing.T) {
	p := &project.Project{Dir: t.TempDir()}
	generated := "# " + Notice + "\n"
	for name, text := range map[string]string{"old": generated, "changed": generated + "1", "by_hand": "a\nb\n" + generated} {
		require.NoError(t, os.MkdirAll(p.Path("docs"), 0o755))
		require.NoError(t, os.WriteFile(p.Path("docs/"+name), []byte(text), 0o644))
	}
	output := &Output{generator: &generator{Project: p}, Folders: []string{"docs"}, Files: map[string]string{"docs/changed": generated + "2", "docs/by_hand": generated}}

	require.ErrorContains(t, output.Write(), "by_hand is in the place of a generated file")
	assert.FileExists(t, p.Path("docs/old"), "a refusal changes nothing")

	delete(output.Files, "docs/by_hand")
	changes, err := output.Compare()
	require.NoError(t, err)
	assert.Equal(t, Changes{Outdated: []string{"docs/changed"}, Obsolete: []string{"docs/old"}}, changes)
	require.NoError(t, output.Write())
	left, err := filepath.Glob(p.Path("docs/*"))
	require.NoError(t, err)
	assert.Equal(t, []string{p.Path("docs/by_hand"), p.Path("docs/changed")}, left)
	changes, err = output.Compare()
	require.NoError(t, err)
	assert.Zero(t, changes)
}
