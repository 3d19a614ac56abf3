package filesync

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAbandonedTemporariesAreRemoved(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, root.Mkdir("sub", 0o700))
	running, killed := newTemporaries(root), newTemporaries(root)
	defer running.remove()
	survivors := []string{"sub/own", ".kubego-notes", running.add("sub"), running.prefix + indexSuffix}
	abandoned := []string{killed.add("."), killed.add("sub"), killed.prefix + indexSuffix}
	for _, name := range append(survivors[:3:3], abandoned[:2]...) {
		require.NoError(t, root.WriteFile(name, nil, 0o600))
	}
	_, err = killed.index.WriteString("sub/own\x00sub\x00" + survivors[2])
	require.NoError(t, err)
	require.NoError(t, killed.index.Close())

	removeAbandoned(root.Name())

	for _, name := range survivors {
		_, err := root.Stat(name)
		require.NoError(t, err)
	}
	for _, name := range abandoned {
		_, err := root.Stat(name)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestTrimFolderSuffix(t *testing.T) {
	for path, want := range map[string]string{
		"a": "a", "a//": "a", "a/./.": "a", "/": "/", "./": ".", "a/..": "a/..", "a./": "a.", "/a/b/": "/a/b", "a/.b": "a/.b", "\xff/": "\xff",
	} {
		assert.Equal(t, want, trimFolderSuffix(path), path)
	}
}
