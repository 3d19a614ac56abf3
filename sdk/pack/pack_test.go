package pack

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/sdk/collection"
	"kubego/sdk/project"
)

func TestDropIgnored(t *testing.T) {
	c := &collection.Collection{Files: map[string]collection.File{}}
	for _, name := range []string{"libexec/linux-amd64/a", "docs/a.md", "docs/a.md.bak", "docs/drafts/b.md", "docs/drafts.md", "roles/web/testdata/c", "roles/web/v1", "roles/web/vx"} {
		c.Files[name] = collection.File{}
	}
	dropIgnored(c, []string{"libexec", "*.bak", "docs/drafts", "*/testdata", "roles/*/v[0-9]", "[", "a.md"})
	assert.Equal(t, []string{"docs/a.md", "docs/drafts.md", "libexec/linux-amd64/a", "roles/web/vx"}, slices.Sorted(maps.Keys(c.Files)))
}

func TestWhatTheSourcesLeaveOut(t *testing.T) {
	p := &project.Project{Dir: t.TempDir(), Galaxy: project.Galaxy{Readme: "README.md"}}
	for _, name := range []string{"galaxy.yml", "README.md", "roles/web/.git/config", "roles/web/.gitkeep", "playbooks/site.retry", "plugins/__pycache__/a"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
		require.NoError(t, os.WriteFile(p.Path(name), []byte("{}"), 0o644))
	}
	for name, target := range map[string]string{"playbooks/roles": "../roles", "roles/web/.#lock": "nowhere", "roles/web/README.md": "../../README.md"} {
		require.NoError(t, os.Symlink(target, p.Path(name)))
	}
	_, err := loadSources(p)
	require.ErrorContains(t, err, "add roles/web/.#lock to build_ignore")

	p.BuildIgnore = []string{"playbooks/roles", "*/.#*"}
	c, err := loadSources(p)
	require.NoError(t, err)
	assert.Equal(t, []string{"README.md", "roles/web/.gitkeep", "roles/web/README.md"}, slices.Sorted(maps.Keys(c.Files)))
}

func TestAutoCompressesOnlyWhatGalaxyWouldRefuse(t *testing.T) {
	// With no python3 to be found, an attempt to compress shows at once.
	t.Setenv("PATH", "")
	apply := func(compression Compression, size int) error {
		data := make([]byte, size)
		_, _ = rand.Read(data)
		return compression.apply(&collection.Collection{Files: map[string]collection.File{"libexec/linux-amd64/a": {Data: data}}}, []string{"linux-amd64"})
	}
	require.NoError(t, apply(Auto, 1000))
	require.NoError(t, apply(Never, collection.GalaxyLimit))
	require.ErrorContains(t, apply(Auto, collection.GalaxyLimit), "--compress never")
}
