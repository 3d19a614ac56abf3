package filesync

import (
	"archive/tar"
	"bufio"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

// archiveOf reads "name/" as a folder, "name -> target" as a link and "name => target" as a hard link.
func archiveOf(t testing.TB, members ...string) []byte {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, member := range append([]string{"./"}, members...) {
		header := &tar.Header{Name: member, Mode: 0o4755, Typeflag: tar.TypeReg, Size: 1}
		if strings.HasSuffix(member, "/") {
			header.Typeflag, header.Size = tar.TypeDir, 0
		}
		for arrow, kind := range map[string]byte{" -> ": tar.TypeSymlink, " => ": tar.TypeLink} {
			if name, target, ok := strings.Cut(member, arrow); ok {
				header.Name, header.Linkname, header.Typeflag, header.Size = name, target, kind, 0
			}
		}
		require.NoError(t, archive.WriteHeader(header))
		_, err := archive.Write([]byte("x")[:header.Size])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.Bytes()
}

// extractConfined unpacks into a folder that has a link to its neighbour, and checks that the
// neighbour is untouched and that no new link leads out. It returns the new names.
func extractConfined(t *testing.T, archive []byte) (names []string, failure error) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	top, outside := filepath.Join(base, "top"), filepath.Join(base, "outside")
	require.NoError(t, os.Mkdir(top, 0o700))
	require.NoError(t, os.Mkdir(outside, 0o700))
	require.NoError(t, os.Symlink(outside, filepath.Join(top, "door")))

	x := &extraction{Copy: Copy{Task: ansible.NewTask("")}}
	failure = x.receive(bufio.NewReader(bytes.NewReader(append([]byte("folder\x00\x00"), archive...))), "/source/", top)
	if failure == nil {
		failure = x.commit()
	}
	x.discard()

	require.NoError(t, filepath.Walk(base, func(path string, info fs.FileInfo, err error) error {
		name, inside := strings.CutPrefix(path, top+"/")
		if err != nil || !inside || name == "door" {
			assert.True(t, inside || path == base || path == top || path == outside, path)
			return nil
		}
		names = append(names, name)
		assert.Zero(t, info.Mode()&fs.ModeSetuid)
		if target, err := filepath.EvalSymlinks(path); err == nil && !strings.HasPrefix(target, outside) {
			assert.True(t, strings.HasPrefix(target+"/", top+"/"), "%s leads to %s", path, target)
		}
		return nil
	}))
	return names, failure
}

var refusedArchives = [][]string{
	{"fine", "../outside/x"},
	{"/absolute"},
	{"a/", "a/../../outside/x"},
	{"up -> ../outside", "up/x"},
	{"here -> .", "here/x"},
	{"twice -> .", "twice/"},
	{"door/", "door/x"},
	{"door/x"},
	{"hard => ../outside/x"},
	{"self => self"},
}

func TestArchiveCannotLeaveItsDestination(t *testing.T) {
	for _, members := range refusedArchives {
		names, err := extractConfined(t, archiveOf(t, members...))
		require.Error(t, err, members)
		assert.Empty(t, names, members)
	}
	names, err := extractConfined(t, archiveOf(t, "a/", "a/f", "a/up -> ..", "twin => a/f", "out -> ../outside", "root -> /", "sly -> a/up/.."))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "a/f", "a/up", "twin"}, names)
}

func FuzzArchive(f *testing.F) {
	for _, members := range append(refusedArchives, []string{"a/", "a/f", "l -> a/f", "h => a/f"}) {
		f.Add(archiveOf(f, members...))
	}
	f.Fuzz(func(t *testing.T, archive []byte) { _, _ = extractConfined(t, archive) })
}

func TestGoesInside(t *testing.T) {
	source := endpoint{folder, []string{"bin", "lib", "site"}}
	for held, inside := range map[string]bool{
		"": true, "site": true, "bin lib share": true,
		"bin lib site": false, "bin": false, "lib .kubego-LEFT": false,
	} {
		destination := endpoint{folder, strings.Fields(held)}
		assert.Equal(t, inside, goesInside("/src/site", source, "/d", destination), held)
		assert.False(t, goesInside("/src/site/", source, "/d", destination), held)
	}
}
