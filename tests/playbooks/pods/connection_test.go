package pods

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func server(h *harness.H) string {
	return strings.TrimSpace(h.Kubectl("config", "view", "--minify", "-o", "jsonpath={.clusters[0].cluster.server}"))
}

// kubeconfigOf is a kubeconfig for the test's cluster and namespace, with another user.
func kubeconfigOf(h *harness.H, user map[string]any) map[string]any {
	return map[string]any{
		"current-context": "c",
		"clusters":        []any{map[string]any{"name": "c", "cluster": map[string]any{"server": server(h), "insecure-skip-tls-verify": true}}},
		"contexts":        []any{map[string]any{"name": "c", "context": map[string]any{"cluster": "c", "user": "u", "namespace": h.Namespace}}},
		"users":           []any{map[string]any{"name": "u", "user": user}},
	}
}

func onBothAnsibles(t *testing.T, test func(t *testing.T, ansible string)) {
	for _, ansible := range harness.Ansibles() {
		t.Run(ansible, func(t *testing.T) { test(t, ansible) })
	}
}

func TestConnectionWithBusyBox(t *testing.T) {
	onBothAnsibles(t, func(t *testing.T, ansible string) {
		h := start(t, pair("annotated", prefersSecond))
		ready(h, "annotated")
		h.Ansible = ansible
		h.WriteFile("my script.sh", "#!/bin/sh\necho \"ran with $1\"\n")
		// A credential plugin is the helper's child, and so can see its command line.
		plugin := h.WriteFile("login", `#!/bin/sh
cat /proc/$PPID/cmdline >`+h.Dir+`/cmdline
echo '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "'$LOGIN'"}}'`)
		mixed := kubeconfigOf(h, map[string]any{"token": "wrong"})
		mixed["users"] = []any{map[string]any{"name": "u", "user": map[string]any{"token": "wrong"}}, map[string]any{"name": "good", "user": map[string]any{"token": h.Token}}}
		hosts := map[string]map[string]any{
			"app":       {},
			"annotated": {"ansible_connection": "kubernetes.core.kubectl"},
			"first":     {"ansible_kubectl_pod": "pod/annotated", "ansible_kubectl_container": "first"},
			"token":     {"ansible_host": "app", "ansible_kubectl_kubeconfig": kubeconfigOf(h, nil), "ansible_kubectl_token": h.Token, "ansible_kubectl_namespace": ""},
			"flags":     {"ansible_host": "app", "ansible_kubectl_config": h.WriteFile("mixed", toJSON(t, mixed)), "ansible_kubectl_extra_args": "--user good --request-timeout=30s"},
			"plugin": {
				"ansible_host": "app", "ansible_kubectl_local_env_vars": map[string]any{"LOGIN": h.Token},
				"ansible_kubectl_kubeconfig": kubeconfigOf(h, map[string]any{"exec": map[string]any{"apiVersion": "client.authentication.k8s.io/v1beta1", "command": plugin}}),
			},
			"gone":   {},
			"nobody": {"ansible_host": "app", "ansible_kubectl_extra_args": "--as=nobody --token " + h.Token, "ansible_kubectl_kubeconfig": kubeconfigOf(h, nil)},
			"typo":   {"ansible_host": "app", "ansible_kubectl_extra_args": "--tokn=" + h.Token},
		}
		inventory := h.WriteFile("hosts.json", toJSON(t, map[string]any{"all": map[string]any{
			"hosts": hosts, "vars": map[string]any{"ansible_connection": "kubego.core.kubectl", "ansible_kubectl_namespace": h.Namespace},
		}}))
		res := h.Playbook(`
			- hosts: all
			  gather_facts: false
			  tasks:
			    - {name: who, raw: 'echo "$(hostname) $WHO"'}
			- hosts: app
			  gather_facts: false
			  tasks:
			    - {name: streams, raw: "echo out; echo err >&2; exit 255", ignore_errors: true}
			    - meta: reset_connection
			    - {name: script, script: "'my script.sh' 'a b'"}
		`, "-i", inventory, "-vvvv")
		for host, want := range map[string]string{"app": "app ", "annotated": "annotated second", "first": "annotated first", "token": "app ", "flags": "app ", "plugin": "app "} {
			assert.Equal(t, want+"\n", res.TaskOn(host, "who").Get("stdout"), "%s: %s", host, res.TaskOn(host, "who").Msg())
		}
		for host, phrase := range map[string]string{"gone": `pods "gone" not found`, "nobody": `User "nobody" cannot`} {
			assert.Equal(t, "unreachable", res.TaskOn(host, "who").Status)
			assert.Contains(t, res.TaskOn(host, "who").Msg(), phrase)
		}
		assert.Contains(t, res.TaskOn("typo", "who").Msg(), "--tokn is not supported")
		streams := res.Task("streams")
		assert.Equal(t, []any{"out\n", "err\n", 255}, []any{streams.Get("stdout"), streams.Get("stderr"), streams.Get("rc")})
		assert.Equal(t, "ran with a b\n", res.Task("script").Get("stdout"))
		assert.NotContains(t, res.Output, h.Token)
		assert.Regexp(t, "kubego[^\x00]*\x00connection\x00\\d+\x00$", h.ReadFile("cmdline"))
	})
}

func TestConnectionFromAnInventoryFile(t *testing.T) {
	onBothAnsibles(t, func(t *testing.T, ansible string) {
		h := start(t, "")
		h.Ansible = ansible
		password := h.WriteFile("password", "open sesame")
		kubeconfig := h.WriteFile("inventory/cluster.json", toJSON(t, kubeconfigOf(h, map[string]any{"token": h.Token})))
		source := h.WriteFile("inventory/k8s.yml", toJSON(t, map[string]any{"plugin": "kubego.core.k8s", "connections": []any{
			map[string]any{"name": "file", "namespaces": []string{h.Namespace}, "kubeconfig": "cluster.json"},
			map[string]any{"host": server(h), "api_key": h.Token, "verify_ssl": false},
			map[string]any{"kubeconfig": kubeconfigOf(h, map[string]any{"token": h.Token}), "impersonate_user": "nobody"},
		}}))
		h.Command("ansible-vault", "encrypt", "--vault-password-file", password, source, kubeconfig).OK()
		// The file's settings must win over these.
		h.Env["KUBECONFIG"], h.Env["K8S_AUTH_TOKEN"] = filepath.Join(h.Dir, "missing"), "wrong"
		inventory := h.WriteFile("hosts", fmt.Sprintf(`
file ansible_kubectl_inventory_index=0
token ansible_kubectl_inventory_index=1
nobody ansible_kubectl_inventory_index=2
strict ansible_kubectl_inventory_index=1 ansible_kubectl_validate_certs=true
stale ansible_kubectl_inventory_index=3
[all:vars]
ansible_connection=kubego.core.kubectl
ansible_kubectl_pod=app
ansible_kubectl_namespace=%s
ansible_kubectl_inventory_source=%s
`, h.Namespace, source))
		res := h.Playbook(`[{hosts: all, gather_facts: false, tasks: [{name: who, raw: hostname}]}]`, "-i", inventory, "--vault-password-file", password, "-vvvv")
		for _, host := range []string{"file", "token"} {
			assert.Equal(t, "app\n", res.TaskOn(host, "who").Get("stdout"), res.TaskOn(host, "who").Msg())
		}
		for host, phrase := range map[string]string{"nobody": `User "nobody" cannot`, "strict": "certificate verify failed", "stale": "no connection number 3"} {
			assert.Contains(t, res.TaskOn(host, "who").Msg(), phrase)
		}
		assert.NotContains(t, res.Output, h.Token)
	})
}

func TestConnectionWithPython(t *testing.T) {
	onBothAnsibles(t, func(t *testing.T, ansible string) {
		// The image has no Python.
		h := startOnly(t, func(h *harness.H) string {
			return podWithHostFolder("app", filepath.Dir(filepath.Dir(h.Tool(ansible, "python3"))))
		})
		h.Ansible = ansible
		inApp(h, "mkdir -p /etc /tmp /root; chmod 1777 /tmp; echo root:x:0:0::/root:/bin/sh >/etc/passwd; echo guest:x:1000:1000::/tmp:/bin/sh >>/etc/passwd; echo guest:x:1000: >>/etc/group")
		writeRandomFile(t, filepath.Join(h.Dir, "noise"), 5)
		res := h.Playbook(`
			- hosts: all
			  gather_facts: false
			  vars:
			    ansible_connection: kubego.core.kubectl
			    ansible_kubectl_namespace: "{{ ns }}"
			    ansible_python_interpreter: /host/bin/python3
			    ansible_pipelining: true
			    odd: /tmp/it's a "file"
			  tasks:
			    - {name: copy, copy: {src: noise, dest: "{{ odd }}"}, vars: {ansible_remote_tmp: /tmp/a b}}
			    - {name: fetch, fetch: {src: "{{ odd }}", dest: it's back, flat: true}}
			    - {name: pipelined, command: hostname}
			    - {name: not pipelined, command: hostname, vars: {ansible_pipelining: false}}
			    - {name: become, raw: id -u, become: true, become_method: su, become_user: guest}
		`, "-i", "app,").OK()
		require.Equal(t, runLocally(h, "md5sum <noise"), inApp(h, `md5sum <"/tmp/it's a \"file\""`))
		runLocally(h, `cmp noise "it's back"`)
		assert.Equal(t, "app", res.Task("pipelined").Get("stdout"))
		assert.Equal(t, "app", res.Task("not pipelined").Get("stdout"))
		assert.Less(t, len(res.Task("pipelined").Requests()), len(res.Task("not pipelined").Requests()))
		assert.Equal(t, "1000", strings.TrimSpace(res.Task("become").Text("stdout")))
	})
}
