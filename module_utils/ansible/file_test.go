package ansible_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
	"kubego/module_utils/ansible/ansibletest"
)

type writeOptions struct {
	Path    string `opt:"path"`
	Content string `opt:"content,private"`
	Private bool   `opt:"private"`
	Token   string `opt:"token,secret"`
	ansible.FileOptions
}

var write = ansible.Define(ansible.Spec{Name: "write"}, func(_ context.Context, task *ansible.Task, o *writeOptions) (any, error) {
	_, err := task.WriteFile(ansible.File{Path: o.Path, FileOptions: o.FileOptions, Private: o.Private}, []byte(o.Content))
	return nil, err
})

func stat(t *testing.T, path string) fs.FileInfo {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestWriteFileConverges(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, strings.Repeat("n", 255)), filepath.Join(folder, "link")
	ansibletest.Converges(t, write, ansibletest.Args{"path": path, "mode": "0640"})
	assert.Empty(t, read(t, path))
	empty := stat(t, path)

	require.NoError(t, os.Symlink(path, link))
	result := ansibletest.Converges(t, write, ansibletest.Args{"path": link, "content": "a\n"})
	assert.Equal(t, []ansible.Diff{{Before: "", After: "a\n", BeforeHeader: link, AfterHeader: link}}, result.Diffs)
	assert.Equal(t, result.Diffs, result.Check.Diffs)
	assert.Empty(t, result.Again.Diffs)
	assert.Equal(t, "a\n", read(t, path))
	written := stat(t, path)
	assert.False(t, os.SameFile(empty, written), "the file is replaced, not overwritten")
	assert.Equal(t, fs.FileMode(0o640), written.Mode())

	result = ansibletest.Converges(t, write, ansibletest.Args{"path": path, "content": "a\n", "mode": "0600"})
	assert.Equal(t, []any{"0640", "0600"}, []any{result.Get("diff.before.mode"), result.Get("diff.after.mode")})
	assert.True(t, os.SameFile(written, stat(t, path)))
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}

func TestModeOfANewFile(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	for private, want := range map[bool]fs.FileMode{false: 0o640, true: 0o600} {
		path := filepath.Join(t.TempDir(), "file")
		ansibletest.Converges(t, write, ansibletest.Args{"path": path, "private": private})
		assert.Equal(t, want, stat(t, path).Mode())
	}
}

func TestOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	args := ansibletest.Args{"path": path, "owner": 1234, "group": "2345", "mode": "4750"}
	if os.Geteuid() != 0 {
		assert.False(t, ansibletest.Fails(t, write, args, "not permitted").Changed)
		assert.NoFileExists(t, path)
		return
	}
	attributes := func() string {
		owner := stat(t, path).Sys().(*syscall.Stat_t)
		return fmt.Sprint(owner.Uid, owner.Gid, stat(t, path).Mode())
	}
	ansibletest.Converges(t, write, args)
	ansibletest.Converges(t, write, ansibletest.Args{"path": path, "content": "new"})
	assert.Equal(t, "1234 2345 urwxr-x---", attributes())
	ansibletest.Converges(t, write, ansibletest.Args{"path": path, "content": "new", "owner": "root", "mode": "4750"})
	assert.Equal(t, "0 2345 urwxr-x---", attributes())
	ansibletest.Converges(t, write, ansibletest.Args{"path": path, "content": "newer", "owner": 1234})
	assert.Equal(t, "1234 2345 -rwxr-x---", attributes())
}

func TestWhatAFileDiffHides(t *testing.T) {
	for want, args := range map[string]ansibletest.Args{
		"is private":          {"content": "marker", "private": true},
		"is not text":         {"content": "marker\x00"},
		"is too long":         {"content": strings.Repeat("marker", 20000)},
		`{"key": "********"}`: {"content": `{"key": "marker\"1"}`, "token": `marker"1`},
	} {
		args["path"] = filepath.Join(t.TempDir(), "file")
		result := ansibletest.Converges(t, write, args)
		assert.Contains(t, result.Diffs[0].After, want)
		assert.NotContains(t, result.JSON+result.Check.JSON, "marker")
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	require.NoError(t, os.Symlink("nowhere", in("dangling")))
	require.NoError(t, syscall.Mkfifo(in("pipe"), 0o600))
	require.NoError(t, os.WriteFile(in("huge"), nil, 0o600))
	require.NoError(t, os.Truncate(in("huge"), 65<<20))
	for path, want := range map[string]string{
		"": "is empty", folder: "name a regular file", in("pipe"): "name a regular file", in("dangling"): "is a link to nowhere", in("huge"): "limit of 64 MiB",
	} {
		assert.False(t, ansibletest.Fails(t, write, ansibletest.Args{"path": path}, want).Changed)
	}
}

func TestCheckModeOnlyWarnsOfWhatAnEarlierTaskMayCreate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for want, args := range map[string]ansibletest.Args{
		"the folder " + path + " does not exist": {"path": path + "/inner"},
		"the owner no-such-one does not exist":   {"path": path, "owner": "no-such-one"},
		"the group no-such-one does not exist":   {"path": path, "group": "no-such-one"},
	} {
		result := ansibletest.RunCheckMode(t, write, args)
		assert.True(t, result.Changed)
		assert.Contains(t, strings.Join(result.Warnings, ""), want)
		ansibletest.Fails(t, write, args, want)
		assert.NoFileExists(t, path)
	}
}

func TestConcurrentEditsLoseNothing(t *testing.T) {
	file := ansible.File{Path: filepath.Join(t.TempDir(), "file")}
	var editors sync.WaitGroup
	for range 20 {
		editors.Go(func() {
			_, err := ansible.NewTask("edit").EditFile(file, func(old []byte) ([]byte, error) { return append(old, 'x'), nil })
			assert.NoError(t, err)
		})
	}
	editors.Wait()
	assert.Len(t, read(t, file.Path), 20)
}
