package atomicfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNewContentKeepsTheACLAndOtherAttributes(t *testing.T) {
	if _, err := exec.LookPath("setfacl"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("install acl")
	}
	run := func(program string, args ...string) string {
		output, err := exec.Command(program, args...).Output()
		require.NoError(t, err)
		return string(output)
	}
	folder := t.TempDir()
	shared, private := filepath.Join(folder, "shared"), filepath.Join(folder, "private")
	require.NoError(t, os.WriteFile(shared, nil, 0o600))
	require.NoError(t, os.WriteFile(private, nil, 0o640))
	run("setfacl", "--modify", "user:61001:rw", shared)
	run("setfacl", "--default", "--modify", "user:61002:r", folder)
	require.NoError(t, syscall.Setxattr(shared, "user.origin", []byte("a"), 0))

	for _, path := range []string{shared, private} {
		before := run("getfacl", path)
		require.NoError(t, Replace(path, []byte("new"), Attributes{}))
		assert.Equal(t, before, run("getfacl", path))
	}
	value := make([]byte, 1)
	_, err := syscall.Getxattr(shared, "user.origin", value)
	require.NoError(t, err)
	assert.Equal(t, "a", string(value))
}
