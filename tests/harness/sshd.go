package harness

import (
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

const sshdPath = "/usr/sbin/sshd"

// SSHD is a real sshd on loopback, with its own keys, HOME and PATH, and no Python that Ansible knows of.
// Its files are in the test's folder target, and programs in target/bin come first in its PATH.
type SSHD struct {
	Home string
	// Vars are inventory variables that reach it.
	Vars map[string]any
}

// StartSSHD logs in as the user who runs the tests, or as login. A setup script needs root: it runs
// in a mount namespace that only this sshd sees, so the machine stays as it is.
func (h *H) StartSSHD(login, setup string) *SSHD {
	t := h.t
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
	s := &SSHD{Home: filepath.Join(dir, "home"), Vars: map[string]any{
		"ansible_connection":         "ssh",
		"ansible_host":               "127.0.0.1",
		"ansible_user":               login,
		"ansible_ssh_args":           "-F " + clientConfig,
		"ansible_python_interpreter": "/nonexistent/python",
	}}
	require.NoError(t, os.MkdirAll(s.Home, 0o755))

	command := []string{sshdPath, "-D", "-e", "-f", serverConfig}
	if os.Geteuid() == 0 {
		// As root, sshd insists on this folder, which its service would make.
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755))
	} else {
		// Without root, sshd drops a session whose terminal it cannot give to the group tty, as where /dev/pts has no gid=.
		s.Vars["ansible_ssh_use_tty"] = false
	}
	if setup != "" {
		command = append([]string{"unshare", "--mount", "sh", "-ec", setup + "\nexec \"$@\"", "sh"}, command...)
	}
	require.NoError(t, listener.Close())
	h.Start(command[0], command[1:]...).AwaitOutput("Server listening")
	// Unlike one left by ControlPersist, this master ends with the test.
	h.Start("ssh", "-F", clientConfig, "-M", "-N", "-o", "PermitLocalCommand=yes", "-o", "LocalCommand=echo connected", "127.0.0.1").AwaitOutput("connected")
	return s
}

// AwaitOutput returns once the process has printed text, and fails the test after a minute.
func (p *Process) AwaitOutput(text string) {
	p.h.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(p.Output(), text); time.Sleep(20 * time.Millisecond) {
		require.True(p.h.t, time.Now().Before(deadline), "%q never came:\n%s", text, p.Output())
	}
}
