// Package install tests how the binaries reach users and their hosts: packages, builds on first use, SSH and become.
package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const hostPlatform = runtime.GOOS + "-" + runtime.GOARCH

var ansibles = harness.Ansibles()

func onEachAnsible(t *testing.T, test func(t *testing.T, h *harness.H)) {
	t.Parallel()
	for _, set := range ansibles {
		t.Run(set, func(t *testing.T) {
			h := harness.New(t)
			h.Ansible = set
			test(t, h)
		})
	}
}

func needRoot(h *harness.H, why string) {
	if os.Geteuid() != 0 {
		h.Skip("root is needed to " + why)
	}
}

// names lists what matches a pattern, without the folders above.
func names(t *testing.T, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

func checksum(h *harness.H, path string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(h.ReadFile(path))))
}

// smallChecksum is the name that the small binary has in a cache.
func smallChecksum(h *harness.H) string {
	return checksum(h, filepath.Join(h.Env["ANSIBLE_COLLECTIONS_PATH"], "ansible_collections/kubego/core/libexec", hostPlatform, "kubego"))
}

// cacheIn is where a user keeps the small binary, below a parent folder.
func cacheIn(parent string, uid int) string {
	return filepath.Join(parent, fmt.Sprint("kubego-", uid), "kubego")
}

// openFolder makes a folder that every user can write, like /tmp.
func openFolder(t *testing.T, h *harness.H, name string) string {
	t.Helper()
	path := filepath.Join(h.Dir, name)
	require.NoError(t, os.MkdirAll(path, 0o755))
	require.NoError(t, os.Chmod(path, 0o777|os.ModeSticky))
	return path
}
