package install

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestTwentyForksShareOneUpload(t *testing.T) {
	h := harness.New(t)
	s := startTarget(t, h, "", "")
	hosts := map[string]map[string]any{}
	for i := range 20 {
		hosts[fmt.Sprint("host", i)] = map[string]any{"ansible_pipelining": true}
	}

	run := s.playbook(hosts, readPlaybook, "--forks=20").OK()

	require.Len(t, run.Tasks, 20)
	for _, task := range run.Tasks {
		assert.Len(t, task.List("resources"), 1, task.Host)
	}
	assert.Equal(t, 1, uploads(run))
	assert.Equal(t, []string{smallChecksum(h)}, names(t, s.cache(), "*"))
}

func TestBrokenUploads(t *testing.T) {
	h := harness.New(t)
	s := startTarget(t, h, "", "")
	// With these, only the binary goes through dd.
	s.vars["ansible_ssh_transfer_method"], s.vars["ansible_pipelining"] = "piped", true

	s.fake("dd", `head -c 1000000 >"${1#of=}"; cat >/dev/null`)
	result, _ := s.read(nil)
	assert.True(t, result.Failed())
	assert.Contains(t, result.Msg(), "not "+smallChecksum(h))

	dd := s.fake("dd", `head -c 1000000 >"${1#of=}"; kill -KILL $$`)
	result, _ = s.read(nil)
	assert.True(t, result.Failed())
	assert.Empty(t, names(t, s.cache(), "*"))
	assert.Empty(t, names(t, h.Env["ANSIBLE_REMOTE_TMP"], "*", "kubego"))

	require.NoError(t, os.Remove(dd))
	result, _ = s.read(nil)
	assert.Len(t, result.List("resources"), 1, result.Msg())
}

func TestCacheUpkeep(t *testing.T) {
	h := harness.New(t)
	s := startTarget(t, h, "", "")
	current, lastWeek := filepath.Join(s.cache(), smallChecksum(h)), time.Now().AddDate(0, 0, -7)
	require.NoError(t, os.MkdirAll(s.cache(), 0o700))
	for _, name := range []string{"old", "draft.abandoned", "used-today", smallChecksum(h)} {
		require.NoError(t, os.WriteFile(filepath.Join(s.cache(), name), []byte("cut short"), 0o700))
	}
	for _, name := range []string{"old", "draft.abandoned"} {
		require.NoError(t, os.Chtimes(filepath.Join(s.cache(), name), lastWeek, lastWeek))
	}

	_, run := s.read(nil)
	assert.Equal(t, 1, uploads(run.OK()), "a binary that was cut short is replaced")
	assert.Equal(t, smallChecksum(h), checksum(h, current))
	assert.ElementsMatch(t, []string{"used-today", smallChecksum(h)}, names(t, s.cache(), "*"))

	require.NoError(t, os.Chtimes(current, lastWeek, lastWeek))
	_, run = s.read(nil)
	assert.Zero(t, uploads(run.OK()), "the binary in use stays, however old")
}

func TestUnusableCaches(t *testing.T) {
	h := harness.New(t)
	needRoot(h, "mount a noexec home")
	s := startTarget(t, h, "", "mount --bind target/home target/home; mount -o remount,bind,noexec target/home")
	taken, moved := openFolder(t, h, "taken"), openFolder(t, h, "moved")
	require.NoError(t, os.Mkdir(filepath.Join(taken, "kubego-0"), 0o777))
	require.NoError(t, os.Chown(filepath.Join(taken, "kubego-0"), nobody, nobody))

	run := s.playbook(map[string]map[string]any{
		"noexec":   {},
		"moved":    {"kubego_cache_dir": moved},
		"taken":    {"kubego_cache_dir": taken},
		"relative": {"kubego_cache_dir": "cache"},
	}, readPlaybook)

	assert.Contains(t, run.TaskOn("noexec", "read").Msg(), "mounted noexec, set kubego_cache_dir")
	assert.Empty(t, names(t, s.cache(), "*"))
	assert.Len(t, run.TaskOn("moved", "read").List("resources"), 1)
	assert.Equal(t, []string{smallChecksum(h)}, names(t, cacheIn(moved, 0), "*"))
	assert.Contains(t, run.TaskOn("taken", "read").Msg(), "cannot have "+taken+"/kubego-0 as a private cache")
	assert.Contains(t, run.TaskOn("relative", "read").Msg(), "kubego_cache_dir must start with / or ~/")
}
