package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestRemoteHost(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		s := startTarget(t, h, "", "")
		require.NoError(t, os.Rename(s.kubeconfig, filepath.Join(s.home, "admin.conf")))
		h.Env["ONLY_ON_CONTROLLER"] = "controller"
		h.Env["ANSIBLE_CALLBACKS_ENABLED"] = "kubego.core.plan"
		const configMap = "apiVersion: v1\nkind: ConfigMap\n"
		h.WriteFile("target/home/app.yml", configMap+"metadata: {generateName: src-}\ndata: {from: target}\n")
		h.WriteFile("../home/app.yml", configMap+"metadata: {generateName: src-}\ndata: {from: controller}\n")
		h.WriteFile("../home/admin.conf", "not: [a kubeconfig")
		h.WriteFile("files/only-on-controller.yml", configMap+"metadata: {name: wrong}\n")
		h.WriteFile("templates/app.j2", configMap+"metadata: {name: {{ inventory_hostname }} }\ndata: {from: {{ lookup('env', 'ONLY_ON_CONTROLLER') }} }\n")

		run := s.playbook(map[string]map[string]any{
			"piped": {"ansible_pipelining": true},
			"plain": {"ansible_pipelining": false},
		}, `
			- hosts: targets
			  gather_facts: false
			  module_defaults:
			    group/kubego.core.k8s: {kubeconfig: ~/admin.conf, namespace: "{{ ns }}"}
			  tasks:
			    - {name: check, kubego.core.k8s: {template: app.j2}, check_mode: true}
			    - {name: template, kubego.core.k8s: {template: app.j2}}
			    - {name: again, kubego.core.k8s: {template: app.j2}}
			    - {name: src, kubego.core.k8s: {src: ~/app.yml}}
			    - {name: from_files, kubego.core.k8s_configmap: {name: "{{ inventory_hostname }}-files", from_files: [key=~/app.yml]}}
			    - {name: forward, kubego.core.k8s_port_forward: {target: service/web, port: 80}, ignore_errors: true}
			    - {name: no src, kubego.core.k8s: {src: only-on-controller.yml}, ignore_errors: true}
			- hosts: targets
			  gather_facts: false
			  environment: {K8S_AUTH_KUBECONFIG: ~/admin.conf}
			  tasks:
			    - name: environment
			      kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}
			    - name: async
			      kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}
			      async: 120
			      poll: 1
			      vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
		`).OK()

		for _, host := range []string{"piped", "plain"} {
			assert.True(t, run.TaskOn(host, "check").Changed())
			assert.True(t, run.TaskOn(host, "template").Changed())
			assert.False(t, run.TaskOn(host, "again").Changed())
			assert.Contains(t, run.Stdout, "\n+ create  ConfigMap "+h.Namespace+"/"+host+"\n")
			assert.Equal(t, "controller", h.Get("configmap", host).Get("data.from"))
			assert.Equal(t, "target", run.TaskOn(host, "src").Get("result.data.from"))
			assert.Contains(t, run.TaskOn(host, "from_files").Get("result.data.key"), "from: target")
			assert.Contains(t, run.TaskOn(host, "forward").Msg(), "delegate_to: localhost")
			assert.True(t, run.TaskOn(host, "no src").Failed())
			assert.Contains(t, run.TaskOn(host, "no src").Msg(), "only-on-controller.yml")
			assert.Len(t, run.TaskOn(host, "environment").List("resources"), 1)
			assert.Len(t, run.TaskOn(host, "async").List("resources"), 1)
		}
		assert.Equal(t, 1, uploads(run))
		assert.Equal(t, []string{smallChecksum(h)}, names(t, s.cache(), "*"))
		info, err := os.Stat(filepath.Dir(s.cache()))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
		assert.Empty(t, names(t, h.Env["ANSIBLE_REMOTE_TMP"], "*", "kubego"), "the upload was left behind")
	})
}

func TestDelegation(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		s := startTarget(t, h, "", "")
		const odd = `it's "100%" \n $HOME {{ 1 + 1 }} ü!`
		h.Env["ODD"] = odd
		run := s.playbook(map[string]map[string]any{
			"bastion": {"ansible_pipelining": true, "kubego_cache_dir": "~/{{ folder }}", "folder": "{{ lookup('env', 'ODD') }}"},
			"away":    {"kubego_cache_dir": "not for the bastion", "folder": "wrong"},
		}, `
			- hosts: away
			  gather_facts: false
			  tasks:
			    - {name: first, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}, delegate_to: bastion}
			    - {name: second, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}, delegate_to: bastion}
			    - {name: home, kubego.core.k8s_info: {kind: Namespace, name: "{{ ns }}"}, delegate_to: localhost}
		`).OK()

		for _, task := range run.Tasks {
			assert.Len(t, task.List("resources"), 1, task.Name)
		}
		assert.FileExists(t, filepath.Join(cacheIn(filepath.Join(s.home, odd), os.Geteuid()), smallChecksum(h)))
		assert.Equal(t, 2, roundTrips(run, "second"), "one to look in the cache, and one for the module")
		assert.Zero(t, roundTrips(run, "home"))
	})
}

func TestPlatformWithoutBinary(t *testing.T) {
	h := harness.New(t)
	s := startTarget(t, h, "", "")
	s.fake("uname", `case $1 in -s) echo Darwin ;; -m) echo arm64 ;; *) echo mac ;; esac`)

	result, run := s.read(nil)

	assert.True(t, result.Failed())
	assert.Contains(t, result.Msg(), "no kubego binary for darwin-arm64, only for "+hostPlatform)
	assert.Contains(t, result.Msg(), "make dist PLATFORMS='darwin-arm64 "+hostPlatform+"'")
	assert.Zero(t, uploads(run))
}
