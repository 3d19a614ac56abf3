package collection

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsSetAsideKeepsItsReaders(t *testing.T) {
	c := &Collection{Info: map[string]any{"namespace": "kubernetes", "name": "core"}}
	for _, mode := range []fs.FileMode{0o755, 0o750} {
		path := t.TempDir()
		require.NoError(t, os.MkdirAll(c.Folder(path)+"/plugins", 0o755))
		require.NoError(t, os.Chmod(filepath.Dir(c.Folder(path)), mode))
		aside, err := c.setAsideForeign(path)
		require.NoError(t, err)
		assert.DirExists(t, aside+"/plugins")
		info, err := os.Stat(filepath.Dir(aside))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
}
