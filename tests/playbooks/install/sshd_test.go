package install

import (
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const sshdPath = "/usr/sbin/sshd"

// target is a real sshd on loopback, with its own keys, HOME and PATH, and no Python that Ansible knows of.
type target struct {
	h          *harness.H
	home       string
	kubeconfig string
	// vars are inventory variables that reach it.
	vars map[string]any
}

// startTarget logs in as the user who runs the tests, or as login. A setup script needs root: it runs
// in a mount namespace that only this sshd sees, so the machine stays as it is.
func startTarget(t *testing.T, h *harness.H, login, setup string) *target {
	t.Helper()
	if _, err := os.Stat(sshdPath); err != nil {
		h.Skip("install openssh-server: " + err.Error())
	}
	if login == "" {
		current, err := user.Current()
		require.NoError(t, err)
		login = current.Username
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	dir := filepath.Join(h.Dir, "target")
	fill := strings.NewReplacer("DIR", dir, "PORT", fmt.Sprint(port), "LOGIN", login).Replace
	serverConfig := h.WriteFile("target/sshd_config", fill(`
		ListenAddress 127.0.0.1:PORT
		HostKey DIR/host_key
		AuthorizedKeysFile DIR/user_key.pub
		AuthenticationMethods publickey
		PidFile none
		StrictModes no
		MaxSessions 100
		Subsystem sftp internal-sftp
		SetEnv HOME=DIR/home PATH=DIR/bin:/usr/bin:/bin
	`))
	clientConfig := h.WriteFile("target/ssh_config", fill(`
		Port PORT
		User LOGIN
		IdentityFile DIR/user_key
		IdentitiesOnly yes
		HostKeyAlias target
		UserKnownHostsFile DIR/known_hosts
		ControlPath DIR/master
	`))
	for _, key := range []string{"host_key", "user_key"} {
		h.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key)).OK()
	}
	h.WriteFile("target/known_hosts", "target "+h.ReadFile("target/host_key.pub"))
	s := &target{h: h, home: filepath.Join(dir, "home"), vars: map[string]any{
		"ansible_connection":         "ssh",
		"ansible_host":               "127.0.0.1",
		"ansible_user":               login,
		"ansible_ssh_args":           "-F " + clientConfig,
		"ansible_python_interpreter": "/nonexistent/python",
	}}
	s.kubeconfig = h.WriteFile("target/home/.kube/config", h.Admin.Kubeconfig())

	command := []string{sshdPath, "-D", "-e", "-f", serverConfig}
	if os.Geteuid() == 0 {
		// As root, sshd insists on this folder, which its service would make.
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755))
	}
	if setup != "" {
		command = append([]string{"unshare", "--mount", "sh", "-ec", setup + "\nexec \"$@\"", "sh"}, command...)
	}
	require.NoError(t, listener.Close())
	awaitOutput(t, h.Start(command[0], command[1:]...), "Server listening")
	// Unlike one left by ControlPersist, this master ends with the test.
	awaitOutput(t, h.Start("ssh", "-F", clientConfig, "-M", "-N", "-o", "PermitLocalCommand=yes", "-o", "LocalCommand=echo connected", "127.0.0.1"), "connected")
	return s
}

func awaitOutput(t *testing.T, process *harness.Process, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(process.Output(), text); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "%q never came:\n%s", text, process.Output())
	}
}

// playbook runs on hosts that all lead to the target, each with its own further variables.
func (s *target) playbook(hosts map[string]map[string]any, playbook string, args ...string) *harness.Run {
	inventory := harness.Object{"targets": map[string]any{"vars": s.vars, "hosts": hosts}}
	return s.h.Playbook(playbook, append([]string{"-i", s.h.WriteFile("inventory.json", inventory.JSON()), "-vvv"}, args...)...)
}

// read runs one read on the target, and leaves its failure to the test.
func (s *target) read(vars map[string]any) (*harness.Result, *harness.Run) {
	run := s.playbook(map[string]map[string]any{"host": vars}, readPlaybook)
	return run.Task("read"), run
}

const readPlaybook = `
	- hosts: targets
	  gather_facts: false
	  tasks:
	    - name: read
	      kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}
`

// fake puts a program before the target's own, and gives its path.
func (s *target) fake(name, script string) string {
	return s.h.WriteFile("target/bin/"+name, "#!/bin/sh\n"+script+"\n")
}

func (s *target) cache() string { return cacheIn(filepath.Join(s.home, ".cache"), os.Geteuid()) }

func uploads(run *harness.Run) int {
	return len(regexp.MustCompile(`PUT \S+/kubego TO `).FindAllString(run.Output, -1))
}

// roundTrips counts the runs of ssh and sftp in a task, on all hosts.
func roundTrips(run *harness.Run, task string) int {
	_, output, _ := strings.Cut(run.Stdout, "TASK ["+task+"]")
	output, _, _ = strings.Cut(output, "\nTASK [")
	return strings.Count(output, "SSH: EXEC ")
}
