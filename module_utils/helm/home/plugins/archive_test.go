package plugins

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzUnpackStaysInItsFolder(f *testing.F) {
	f.Add("bin/run", byte(tar.TypeReg))
	f.Add("../outside", byte(tar.TypeReg))
	f.Add("a/../../outside", byte(tar.TypeDir))
	f.Add("link", byte(tar.TypeSymlink))
	f.Fuzz(func(t *testing.T, name string, kind byte) {
		var data bytes.Buffer
		zipped := gzip.NewWriter(&data)
		archive := tar.NewWriter(zipped)
		if archive.WriteHeader(&tar.Header{Name: name, Typeflag: kind, Linkname: "..", Mode: 0o755}) != nil {
			t.Skip("tar cannot hold this entry")
		}
		require.NoError(t, archive.Close())
		require.NoError(t, zipped.Close())
		parent := t.TempDir()
		err := unpack(data.Bytes(), filepath.Join(parent, "plugin"))
		if kind == tar.TypeSymlink {
			assert.Error(t, err)
		}
		entries, _ := os.ReadDir(parent)
		assert.Len(t, entries, 1)
	})
}
