package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// useCompressedExample stands in for kubego.core's own tarball, which takes a minute to compress.
func useCompressedExample(t *testing.T, h *harness.H, e example, sum string) {
	galaxyInstall(h, e.compressed)
	folder := filepath.Join(h.Home, ".ansible/collections/ansible_collections/example/settings")
	require.Equal(t, []string{hostPlatform + ".json", hostPlatform + ".tar.xz"}, names(t, folder, "libexec", "*"))
	archive, index := filepath.Join(folder, "libexec", hostPlatform+".tar.xz"), filepath.Join(folder, "libexec", hostPlatform+".json")
	soundArchive, soundIndex := h.ReadFile(archive), h.ReadFile(index)
	replace := func(path, content string) { require.NoError(t, os.WriteFile(path, []byte(content), 0o644)) }
	probe := func(hosts string) *harness.Run {
		return h.Command("ansible", "all", "-i", hosts, "-c", "local", "-m", "example.settings.probe")
	}
	cache := h.Env["XDG_CACHE_HOME"]
	h.Env["PYTHONDONTWRITEBYTECODE"] = "1"

	replace(archive, soundArchive[:len(soundArchive)/2])
	assert.Contains(t, probe("a,").Output, archive+" is damaged")
	replace(archive, soundArchive)
	replace(index, strings.Replace(soundIndex, sum, strings.Repeat("0", len(sum)), 1))
	assert.Contains(t, probe("a,").Output, "do not have the recorded checksums")
	replace(index, soundIndex)
	assert.Empty(t, names(t, cache, "kubego/builds/*/*", exampleBinary+"*"), "nothing unverified stays")

	h.Command("chmod", "-R", "a-w", folder).OK()
	first := probe("a,b,c,d,").OK()
	h.Command("chmod", "-R", "u+w", folder).OK()
	require.Len(t, first.Tasks, 4)
	unpacked := first.Tasks[0].Text("binary")
	assert.True(t, strings.HasPrefix(unpacked, cache), unpacked)
	for _, task := range first.Tasks {
		assert.Equal(t, unpacked, task.Text("binary"))
	}
	assert.Equal(t, sum, checksum(h, unpacked))
	h.Command("ansible-galaxy", "collection", "verify", "--offline", "example.settings").OK()

	h.Env["XDG_CACHE_HOME"] = h.WriteFile("not a folder", "")
	s := startTarget(t, h, "", "")
	run := s.playbook(map[string]map[string]any{"host": nil}, `
		- hosts: targets
		  gather_facts: false
		  tasks:
		    - {name: remote, example.settings.probe: {}}
		    - {name: local, example.settings.probe: {}, delegate_to: localhost}
	`).OK()
	assert.Equal(t, sum, filepath.Base(run.Task("remote").Text("binary")))
	assert.Contains(t, run.Task("local").Text("binary"), "/ansible-local-", "with no cache, the run's own folder serves")

	h.Env["XDG_CACHE_HOME"] = cache
	replace(archive, "")
	assert.Equal(t, unpacked, probe("a,").OK().Tasks[0].Text("binary"), "a later task does not read the archive")
}
