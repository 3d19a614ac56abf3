package reuse

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// startHeld starts a playbook that reads, is held until open is called, and reads again. It returns the helper's ID too.
func startHeld(t *testing.T, c cloud) (playbook *harness.Process, helper int, open func()) {
	task, await, open := gate(t, c.H)
	playbook = c.StartPlaybook(onLocalhost("{"+read+"}", task, "{"+read+"}"))
	t.Cleanup(open)
	await()
	running := helpers(c.H)
	require.Len(t, running, 1)
	return playbook, running[0], open
}

func awaitNoHelper(t *testing.T, h *harness.H) { awaitNoProcess(t, h, "helper") }

// socketOf returns the path on which a process listens.
func socketOf(t *testing.T, pid int) string {
	table, err := os.ReadFile("/proc/net/unix")
	require.NoError(t, err)
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		target, _ := os.Readlink(link)
		for line := range strings.Lines(string(table)) {
			if fields := strings.Fields(line); len(fields) == 8 && target == "socket:["+fields[6]+"]" {
				return fields[7]
			}
		}
	}
	require.Fail(t, "the helper has no socket")
	return ""
}

func TestTheHelperEndsWithItsRun(t *testing.T) {
	c := newCloud(t, "")
	playbook, _, open := startHeld(t, c)
	open()
	playbook.Wait().OK()
	awaitNoHelper(t, c.H)
}

func TestTheHelperEndsWithARunThatIsKilled(t *testing.T) {
	c := newCloud(t, "")
	playbook, helper, _ := startHeld(t, c)
	socket := socketOf(t, helper)
	playbook.Signal(syscall.SIGKILL)
	awaitNoHelper(t, c.H)
	assert.NoFileExists(t, socket)
}

func TestTheHelperHoldsNothingOfItsTask(t *testing.T) {
	c := newCloud(t, "")
	c.Env["AWS_SECRET_ACCESS_KEY"] = "made-up"
	_, helper, _ := startHeld(t, c)
	process := fmt.Sprint("/proc/", helper)
	assert.Regexp(t, "^KUBEGO_RUN=[^\x00]*\x00$", c.ReadFile(process+"/environ"))
	assertHoldsNoPipe(t, helper, "*")
}

// assertHoldsNoPipe looks at the file descriptors whose numbers match a pattern.
func assertHoldsNoPipe(t *testing.T, pid int, numbers string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/%s", pid, numbers))
	require.NotEmpty(t, links)
	for _, link := range links {
		target, _ := os.Readlink(link)
		assert.Regexp(t, `^(/dev/null|socket:|anon_inode:|/sys/fs/cgroup/|$)`, target, "a pipe would keep a CI job waiting")
	}
}

func assertPrivate(t *testing.T, socket string) {
	for path, mode := range map[string]fs.FileMode{socket: 0o600, filepath.Dir(socket): 0o700} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), path)
	}
}

func TestTheCredentialStaysInMemoryAndPrivate(t *testing.T) {
	c := newCloud(t, "")
	_, helper, _ := startHeld(t, c)
	socket := socketOf(t, helper)
	assertPrivate(t, socket)
	assertNoTokenOnDisk(t, c)
}

func assertNoTokenOnDisk(t *testing.T, c cloud) {
	for _, folder := range []string{c.Home, c.Dir, c.Env["TMPDIR"]} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				content, _ := os.ReadFile(path)
				assert.NotContains(t, string(content), c.token, path)
			}
			return nil
		}))
	}
}

func TestALongHomePath(t *testing.T) {
	c := newCloud(t, "")
	c.Env["HOME"] = filepath.Join(c.Home, strings.Repeat("long", 30))
	c.Env["ANSIBLE_LOCAL_TEMP"] = filepath.Join(c.Env["HOME"], "tmp")
	require.NoError(t, os.Mkdir(c.Env["HOME"], 0o755))
	playbook, helper, open := startHeld(t, c)
	folder := filepath.Dir(socketOf(t, helper))
	info, err := os.Stat(folder)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
	open()
	playbook.Wait().OK()
	assert.Equal(t, 1, c.plugin.Runs())
	awaitNoHelper(t, c.H)
	assert.NoDirExists(t, folder)
}

func TestAHomeThatCannotBeWritten(t *testing.T) {
	c := newCloud(t, "")
	// Unlike a folder's mode, a file in the way stops root too. Ansible itself needs these two settings then.
	c.Env["HOME"] = filepath.Join(c.WriteFile("file", ""), "home")
	c.Env["ANSIBLE_HOME"], c.Env["ANSIBLE_LOCAL_TEMP"] = c.Home, c.Env["TMPDIR"]
	c.Play("[{" + read + "}, {" + read + "}]")
	assert.Equal(t, 1, c.plugin.Runs())
}

func TestTwentyForksStartOneHelper(t *testing.T) {
	c := newCloud(t, "sleep 0.3")
	task, await, open := gate(t, c.H)
	playbook := c.StartPlaybook("[{hosts: all, connection: local, gather_facts: false, tasks: [{"+read+"}]}, {hosts: localhost, gather_facts: false, tasks: ["+task+"]}]",
		"-i", c.WriteFile("hosts", "host[1:20]"), "-f", "20")
	await()
	assert.Len(t, helpers(c.H), 1)
	open()
	playbook.Wait().OK()
	assert.Equal(t, 1, c.plugin.Runs())
}

func TestAnAsyncTaskUsesNoHelper(t *testing.T) {
	c := newCloud(t, "")
	c.Play("[{" + read + "}, {" + read + ", async: 60, poll: 1}]")
	assert.Equal(t, []int{2, 2}, []int{c.plugin.Runs(), c.relay.Connections()})
}
