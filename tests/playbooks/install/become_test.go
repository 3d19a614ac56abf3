package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const nobody = 65534

func needSudo(h *harness.H) {
	needRoot(h, "become other users")
	for _, program := range []string{"sudo", "setfacl"} {
		if _, err := exec.LookPath(program); err != nil {
			h.Skip("install sudo and acl: " + err.Error())
		}
	}
}

// ownedBy writes a kubeconfig that only one user, and root, can read.
func ownedBy(t *testing.T, h *harness.H, uid int) string {
	path := h.WriteFile(fmt.Sprint("kubeconfig-", uid), h.Admin.Kubeconfig())
	require.NoError(t, os.Chmod(path, 0o600))
	require.NoError(t, os.Chown(path, uid, uid))
	return path
}

func TestRemoteBecome(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		needSudo(h)
		homes, temporary := openFolder(t, h, "homes"), openFolder(t, h, "temporary")
		const deploy, app = 61001, 61002
		passwd := "sshd:*:61000:65534::/:/bin/false\nnobody:*:65534:65534::/nonexistent:/bin/false\n"
		for name, uid := range map[string]int{"root": 0, "deploy": deploy, "app": app} {
			home := filepath.Join(homes, name)
			require.NoError(t, os.Mkdir(home, 0o700))
			require.NoError(t, os.Chown(home, uid, uid))
			passwd += fmt.Sprintf("%s:*:%d:%d::%s:/bin/sh\n", name, uid, uid, home)
		}
		h.WriteFile("passwd", passwd)
		h.WriteFile("sudoers", "deploy ALL=(ALL) NOPASSWD: ALL\nDefaults !fqdn, !pam_session\n")
		s := startTarget(t, h, "deploy", "mount --bind passwd /etc/passwd; mount --bind sudoers /etc/sudoers")
		s.vars["ansible_remote_tmp"], s.vars["ansible_system_tmpdirs"] = filepath.Join(homes, "deploy", "tmp"), []string{temporary}
		as := func(user string, uid int, pipelining bool, flags string) map[string]any {
			return map[string]any{"ansible_become_user": user, "config": ownedBy(t, h, uid), "ansible_pipelining": pipelining, "ansible_become_flags": flags}
		}
		hosts := map[string]map[string]any{
			"root":        as("root", 0, false, "-H -S -n"),
			"app":         as("app", app, false, "-H -S -n"),
			"login-shell": as("app", app, true, "-i"),
			"homeless":    as("nobody", nobody, true, "-H -S -n"),
		}

		run := s.playbook(hosts, `
			- hosts: targets
			  gather_facts: false
			  become: true
			  tasks:
			    - {name: read, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}", kubeconfig: "{{ config }}"}}
			    - name: again
			      kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}", kubeconfig: "{{ config }}"}
			      when: inventory_hostname == "homeless"
		`).OK()

		for host := range hosts {
			assert.Len(t, run.TaskOn(host, "read").List("resources"), 1, host)
		}
		for _, cache := range []string{cacheIn(homes+"/root/.cache", 0), cacheIn(homes+"/app/.cache", app), cacheIn(temporary, nobody)} {
			assert.Equal(t, []string{smallChecksum(h)}, names(t, cache, "*"), cache)
		}
		assert.Equal(t, 3, uploads(run), "one for each user")
		assert.Equal(t, 2, roundTrips(run, "again"))
		assert.Empty(t, names(t, temporary, "ansible-tmp-*"))
	})
}

func TestLocalBecome(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		needSudo(h)
		private := filepath.Join(h.Dir, "private")
		h.Command("cp", "-r", h.Env["ANSIBLE_COLLECTIONS_PATH"], private).OK()
		require.NoError(t, os.Chmod(private, 0o700))
		h.Env["ANSIBLE_COLLECTIONS_PATH"] = private
		temporary := openFolder(t, h, "temporary")
		h.Vars["ansible_system_tmpdirs"], h.Vars["ansible_async_dir"] = []string{temporary}, temporary
		h.Vars["own"], h.Vars["roots"] = ownedBy(t, h, nobody), ownedBy(t, h, 0)

		run := h.Play(`
			- become: true
			  become_user: nobody
			  block:
			    - name: sudo
			      kubego.core.k8s_info: &read {kind: Namespace, name: "{{ ns }}", kubeconfig: "{{ own }}"}
			    - name: su
			      kubego.core.k8s_info: *read
			      become_method: su
			      become_flags: -s /bin/sh
			    - name: async
			      kubego.core.k8s_info: *read
			      async: 120
			      poll: 1
			      vars: {ansible_python_interpreter: /usr/bin/python3}
			    - name: "fails: root's file"
			      kubego.core.k8s_info: {kind: Namespace, kubeconfig: "{{ roots }}"}
		`, "-vvv")

		for _, task := range []string{"sudo", "su", "async"} {
			assert.Len(t, run.Task(task).List("resources"), 1, task)
		}
		assert.Contains(t, run.Task("root's file").Msg(), "permission denied")
		assert.Equal(t, 1, uploads(run))
		assert.Equal(t, []string{smallChecksum(h)}, names(t, cacheIn(temporary, nobody), "*"))
	})
}
