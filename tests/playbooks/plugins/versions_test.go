package plugins

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// minorVersion is the 20 of ansible-core 2.20.3.
func minorVersion(t *testing.T, h *harness.H) int {
	version := h.Command("python", "-c", "from ansible.release import __version__ as v; print(v)").OK().Stdout
	minor, err := strconv.Atoi(strings.Split(version, ".")[1])
	require.NoError(t, err)
	return minor
}

func TestModulesFollowTheVersionOfAnsible(t *testing.T) {
	h := harness.New(t)
	h.Apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`)
	h.Env["ANSIBLE_DEPRECATION_WARNINGS"] = "true"
	run := h.Play(`
		- {name: plain, kubego.core.k8s_info: {kind: Service, namespace: "{{ ns }}"}}
		- {name: asked, kubego.core.k8s_info: {kind: Service, namespace: "{{ ns }}"}, vars: {ansible_inject_invocation: true}}
		- name: command
		  kubego.core.k8s_exec: {namespace: "{{ ns }}", pod: web, command: date}
		  check_mode: true
		  changed_when: command.stdout != ""
		  register: command
		- name: forward
		  kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: service/web, port: 80}
		  check_mode: true
		  register: forward
		- ansible.builtin.assert:
		    that:
		      - command is skipped and command is not changed and "would have run" in command.msg
		      - forward is skipped and forward.local_port == 0 and forward.warnings[0] is search("forwards no port")
		      - (command | to_json ~ forward | to_json) is not search("_kubego")
	`)
	assert.Equal(t, minorVersion(t, h) < 21, run.Task("plain").Has("invocation"))
	assert.Equal(t, "Service", run.Task("asked").Get("invocation.module_args.kind"))
	assert.NotContains(t, run.Output, "DEPRECATION")
}

func TestPluginsDeclareTheirSecrets(t *testing.T) {
	h := harness.New(t)
	secrets := map[string][]string{
		"connection kubectl": {"kubectl_token", "kubectl_password"},
		"lookup k8s":         {"api_key", "password", "proxy_headers.suboptions.basic_auth"},
		"inventory k8s":      {"connections.suboptions.api_key", "connections.suboptions.password"},
	}
	for plugin, options := range secrets {
		kind, name, _ := strings.Cut(plugin, " ")
		page := h.ParseJSON(h.Command("ansible-doc", "--json", "-t", kind, "kubego.core."+name).OK().Stdout).Map("kubego.core." + name)
		for _, option := range options {
			assert.Equal(t, true, page.Get("doc.options."+option+".secret"), "%s: %s", plugin, option)
		}
	}

	const ofLookup, ofInventory = "lookups-proxy-login", "inventorys-proxy-login"
	inventory := h.WriteFile("k8s.yml", "plugin: kubego.core.k8s\nconnections: [{namespaces: ["+h.Namespace+"], proxy_headers: {proxy_basic_auth: "+ofInventory+"}}]\n")
	message := "{{ query('kubego.core.k8s', kind='Pod', namespace='" + h.Namespace + "', proxy_headers={'proxy_basic_auth': '" + ofLookup + "'}) }} " + ofLookup + " " + ofInventory
	shown := h.Command("ansible", "localhost", "-i", inventory, "-m", "debug", "-a", `{"msg": "`+message+`"}`).OK().Stdout
	masks := minorVersion(t, h) >= 22
	assert.Equal(t, !masks, strings.Contains(shown, ofLookup), shown)
	assert.Equal(t, !masks, strings.Contains(shown, ofInventory), shown)
}
