package preview

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAPreviewKeepsSecretsOutOfFilesAndFromOtherHosts(t *testing.T) {
	h := harness.New(t)
	sshd := h.StartSSHD("", "")
	h.WriteFile("target/home/.kube/config", h.Admin.Kubeconfig())
	enablePlan(h)
	h.Env["ANSIBLE_KEEP_REMOTE_FILES"], h.Env["ANSIBLE_LOCAL_TEMP"] = "true", h.Dir+"/local"
	// The arguments of a remote task are base64, and a note's content in them is too.
	h.WriteFile("search.py", `
import base64, pathlib, re, sys

def decoded(data, depth):
    yield data
    for run in re.findall(rb"[A-Za-z0-9+/]{12,}={0,2}", data) if depth else []:
        if len(run) % 4 == 0:
            yield from decoded(base64.b64decode(run), depth - 1)

for folder in sys.argv[1:]:
    for path in pathlib.Path(folder).rglob("*"):
        if path.is_file() and path.stat().st_size < 1e6:
            print(*{word for text in decoded(path.read_bytes(), 3) for word in re.findall(rb"marker-[a-z]+", text)})
`)
	sshd.Vars["ansible_remote_tmp"] = sshd.Home + "/tmp"
	inventory := harness.Object{"all": map[string]any{"vars": sshd.Vars, "hosts": map[string]any{"far": nil}}}
	run := h.Playbook(`
		- hosts: far
		  gather_facts: false
		  collections: [kubego.core]
		  module_defaults:
		    group/kubego.core.k8s: {namespace: "{{ ns }}"}
		  tasks:
		    - {k8s_secret: {name: db, data: {password: marker-secret}}, delegate_to: localhost, connection: local}
		    - {k8s_configmap: {name: local, data: {a: marker-local}}, delegate_to: localhost, connection: local}
		    - k8s_configmap: {name: own, data: {a: marker-own}}
		    - {name: own, k8s_info: {kind: ConfigMap, name: own}}
		    - {name: unrelated, k8s_info: {kind: Secret, label_selectors: [app=web]}}
		    - {name: withheld, k8s_info: {kind: Secret, name: db}}
		    - {name: here, k8s_info: {kind: Secret, name: db}, delegate_to: localhost, connection: local}
		    - name: files
		      command: {argv: ["{{ ansible_playbook_python }}", search.py, "{{ item }}"]}
		      loop: [local, "`+sshd.Home+`"]
		      check_mode: false
		      delegate_to: localhost
		      connection: local
	`, "--check", "-i", h.WriteFile("inventory.json", inventory.JSON())).OK()
	assert.Equal(t, "marker-own", run.Task("own").Get("resources.0.data.a"))
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte("marker-secret")), run.Task("here").Get("resources.0.data.password"))
	assert.Empty(t, run.Task("withheld").List("resources"))
	assert.Equal(t, []string{"withheld"}, readPlan(h).Strings("incomplete_reasons.*.task.name"))
	onController, onHost := run.Task("files").Text("results.0.stdout"), run.Task("files").Text("results.1.stdout")
	assert.NotContains(t, onController+onHost, "marker-secret")
	assert.Contains(t, onHost, "marker-own")
	assert.NotContains(t, onHost, "marker-local")
}
