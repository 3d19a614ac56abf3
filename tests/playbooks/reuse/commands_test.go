package reuse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachCommandIsARequestOfItsOwn(t *testing.T) {
	h := startBox(t)
	h.Playbook(inBox(`{raw: "echo {{ item }}", loop: [a, b, c]}`, `meta: reset_connection`, `{raw: echo after}`)).OK()
	assert.Equal(t, []string{"true", "true", "echo a", "echo b", "echo c", "echo after"}, audited(t, h))
}

func TestACommandThatAPolicyDeniesStaysDenied(t *testing.T) {
	h := startBox(t)
	if h.KubernetesBefore("1.30") {
		t.Skip("ValidatingAdmissionPolicy is not served by default before Kubernetes 1.30")
	}
	h.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}]},
  validations: [{expression: "!object.command.exists(w, w.contains('rm '))", message: rm is not allowed}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`, h.Namespace))
	run := h.Playbook(inBox(
		countsRuns,
		onController(h, `while k exec box -- sh -c 'rm -f /none'; do sleep 0.1; done`),
		`{name: a, raw: rm /kept/runs, ignore_unreachable: true}`, `{name: b, raw: rm /kept/runs, ignore_unreachable: true}`,
		`{name: c, raw: rm /kept/runs, ignore_unreachable: true}`,
	))
	for _, name := range []string{"a", "b", "c"} {
		assert.Contains(t, run.Task(name).Msg(), "rm is not allowed")
	}
	assert.Equal(t, 1, runsInBox(h))
}

func TestARevokedRightStopsTheNextCommand(t *testing.T) {
	h := startBox(t)
	h.Env["KUBECONFIG"] = h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods, pods/exec], verbs: [get, create]}]`)
	run := h.Playbook(inBox(
		countsRuns,
		onController(h, "k delete rolebindings --all; while "+h.Tool("cluster", "kubectl")+" auth can-i get pods -n "+h.Namespace+"; do sleep 0.1; done"),
		`{name: after, raw: "echo >>/kept/runs"}`,
	))
	assert.Contains(t, run.Task("after").Msg(), "403 Forbidden")
	assert.Equal(t, 1, runsInBox(h))
}

func TestEachCommandRunsAsItsOwnIdentity(t *testing.T) {
	h := startBox(t)
	admin, reader := h.AdminToken(), h.ServiceAccount(`[{apiGroups: [""], resources: [pods], verbs: [get]}]`).Token
	plugin := h.Plugin(h.Admin.Server, fmt.Sprintf(`token=%s; [ "$AWS_PROFILE" != other ] || token=%s`, admin, reader))
	kubeconfig := h.ReadFile(plugin.Kubeconfig)
	const oidc = `auth-provider: {name: oidc, config: {idp-issuer-url: "https://127.0.0.1:1", client-id: shared, id-token: %s}}`
	for name, user := range map[string]string{
		"reader": "token: " + reader, "edited": "token: '" + admin + "'", "oidc-admin": fmt.Sprintf(oidc, admin), "oidc-reader": fmt.Sprintf(oidc, reader),
	} {
		kubeconfig = strings.Replace(kubeconfig, "contexts: [", fmt.Sprintf("contexts: [{name: %[1]s, context: {cluster: test, user: %[1]s}}, ", name), 1)
		kubeconfig = strings.Replace(kubeconfig, "users: [", fmt.Sprintf("users: [{name: %s, user: {%s}}, ", name, user), 1)
	}
	h.Env["KUBECONFIG"] = h.WriteFile("kubeconfig", kubeconfig)
	h.WriteFile("edited", strings.Replace(kubeconfig, "'"+admin+"'", reader, 1))
	as := func(name, variable string) string {
		return fmt.Sprintf(`{name: %s, raw: "echo >>/kept/runs", ignore_unreachable: true, vars: {%s}}`, name, variable)
	}
	run := h.Playbook(inBox(
		as("context", "ansible_kubectl_context: reader"),
		as("token", "ansible_kubectl_token: "+reader),
		as("impersonation", "ansible_kubectl_extra_args: --as=nobody"),
		as("profile", "ansible_kubectl_local_env_vars: {AWS_PROFILE: other}"),
		as("first login", "ansible_kubectl_context: oidc-admin"),
		as("second login", "ansible_kubectl_context: oidc-reader"),
		as("before the edit", "ansible_kubectl_context: edited"),
		onController(h, "cp "+h.Dir+"/edited "+h.Dir+"/kubeconfig"),
		as("after the edit", "ansible_kubectl_context: edited"),
		countsRuns,
	))
	for _, name := range []string{"context", "token", "impersonation", "profile", "second login", "after the edit"} {
		assert.Contains(t, run.Task(name).Msg(), "403 Forbidden", name)
	}
	assert.True(t, run.Task("first login").Changed())
	assert.True(t, run.Task("before the edit").Changed())
	assert.Equal(t, 3, runsInBox(h))
}

func TestACommandGetsAFreshCredentialAfterARefusal(t *testing.T) {
	h := startBox(t)
	h.Kubectl("run", "other", "--image=nginx")
	h.Kubectl("wait", "--for=condition=Ready", "pod/other", "--timeout=120s")
	boxOnly := h.ServiceAccount(`[{apiGroups: [""], resources: [pods, pods/exec], resourceNames: [box], verbs: [get, create]}]`).Token
	plugin := h.Plugin(h.Admin.Server, fmt.Sprintf(`token=%s; [ $run -gt 2 ] || token=%s`, h.AdminToken(), boxOnly))
	h.Env["KUBECONFIG"] = plugin.Kubeconfig
	// The plugin's second run still gives too little.
	const inOther = `raw: hostname, ignore_unreachable: true, vars: {ansible_kubectl_pod: other}`
	run := h.Playbook(inBox(`{name: refused, `+inOther+`}`, `{name: allowed, `+inOther+`}`))
	assert.Contains(t, run.Task("refused").Msg(), "403 Forbidden")
	assert.Equal(t, "other\n", run.Task("allowed").Get("stdout"))
	assert.Equal(t, 3, plugin.Runs())
}

// Since ansible-core 2.19 a task has no terminal.
func TestACredentialPluginMayAskAtTheTerminalForAnyCommand(t *testing.T) {
	h := startBox(t)
	h.Ansible = "ansible-2.16"
	h.Env["KUBECONFIG"] = h.Plugin(h.Admin.Server, "echo asking >/dev/tty || exit 1; token="+h.AdminToken()).Kubeconfig
	command := h.Tool(h.Ansible, "ansible-playbook") + " -e ns=" + h.Namespace + " " + h.WriteFile("play.yml", inBox(countsRuns))
	h.Command("script", "-qec", command, "/dev/null").OK()
	assert.Equal(t, 1, runsInBox(h))
}

func TestEachOfTwentyForksGetsItsOwnOutput(t *testing.T) {
	h := startBox(t)
	run := h.Playbook(`
		- hosts: all
		  gather_facts: false
		  vars: {ansible_connection: kubego.core.kubectl, ansible_kubectl_pod: box, ansible_kubectl_namespace: "{{ ns }}"}
		  tasks:
		    - raw: "true"
		    - {name: own, raw: "yes {{ inventory_hostname }} | head -n 20000; echo {{ inventory_hostname }} >&2"}
	`, "-i", h.WriteFile("hosts", "host[1:20]"), "-f", "20").OK()
	for i := range 20 {
		host := fmt.Sprint("host", i+1)
		own := run.TaskOn(host, "own")
		assert.Equal(t, []any{strings.Repeat(host+"\n", 20000), host + "\n"}, []any{own.Get("stdout"), own.Get("stderr")}, host)
	}
}

func TestACommandTrustsACertificateThatATaskAddedToTheSystems(t *testing.T) {
	h := startBox(t)
	h.Env["KUBECONFIG"] = h.WriteFile("kubeconfig", fmt.Sprintf(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
		clusters: [{name: a, cluster: {server: %q}}], users: [{name: a, user: {token: %s}}]}`, h.Admin.Server, h.AdminToken()))
	h.Env["SSL_CERT_FILE"] = h.WriteFile("trusted", "")
	playbook := strings.Replace(inBox(
		`{name: before, raw: hostname}`,
		onController(h, "cp "+h.WriteFile("ca", h.Admin.CA)+" "+h.Env["SSL_CERT_FILE"]),
		`{name: after, raw: hostname}`,
	), "  tasks:", "  ignore_unreachable: true\n  tasks:", 1)
	run := h.Playbook(playbook)
	assert.Contains(t, run.Task("before").Msg(), "certificate verify failed")
	assert.Equal(t, "box\n", run.Task("after").Get("stdout"))
}

func TestATasksTimeoutStopsItsRequest(t *testing.T) {
	h := startBox(t)
	slow := h.Plugin(h.Admin.Server, fmt.Sprintf("trap 'touch %s/stopped; exit 1' TERM; sleep 600 & wait", h.Dir))
	run := h.Playbook(inBox(
		`{name: late, raw: "echo >>/kept/runs", timeout: 3, ignore_errors: true, vars: {ansible_kubectl_kubeconfig: `+slow.Kubeconfig+`}}`,
		onController(h, "for i in $(seq 300); do [ ! -e "+h.Dir+"/stopped ] || exit 0; sleep 0.1; done; exit 1"),
		countsRuns,
	)).OK()
	assert.True(t, run.Task("late").Failed())
	assert.Equal(t, 1, runsInBox(h))
}

func TestACommandAfterItsContainerWasRestarted(t *testing.T) {
	h := startBox(t)
	run := h.Playbook(inBox(
		`{raw: "(sleep 0.5; touch /stop) >/dev/null 2>&1 &"}`,
		onController(h, `k wait --for=jsonpath={.status.containerStatuses[0].restartCount}=1 pod/box --timeout=120s; k wait --for=condition=Ready pod/box`),
		`{name: after, raw: "wc -l </kept/starts; ls /stop 2>/dev/null || echo new"}`,
	)).OK()
	assert.Equal(t, "2\nnew\n", run.Task("after").Get("stdout"))
}

func TestACommandAfterItsPodWasDeleted(t *testing.T) {
	h := startBox(t)
	run := h.Playbook(inBox(
		`{kubego.core.k8s: {kind: Pod, name: box, namespace: "{{ ns }}", state: absent}, vars: {ansible_connection: local}}`,
		`{name: after, raw: hostname}`,
	))
	assert.Equal(t, "unreachable", run.Task("after").Status)
	assert.Contains(t, run.Task("after").Msg(), "not found")
}

func TestAUserWhoMayOnlyExecLogsInOnce(t *testing.T) {
	h := startBox(t)
	plugin := h.Plugin(h.Admin.Server, "token="+h.ServiceAccount(`[{apiGroups: [""], resources: [pods/exec], verbs: [get, create]}]`).Token)
	h.Env["KUBECONFIG"] = plugin.Kubeconfig
	h.Playbook(inBox(`{raw: hostname}`), "-e", "ansible_kubectl_container=main").OK()
	assert.Equal(t, 1, plugin.Runs())
}

func TestACommandOutlastsTheHelper(t *testing.T) {
	h := startBox(t)
	playbook := h.StartPlaybook(inBox(`{raw: "echo >>/kept/runs; until [ -e /go ]; do sleep 0.1; done"}`))
	h.Kubectl("exec", "box", "--", "sh", "-c", "until [ -e /kept/runs ]; do sleep 0.1; done")
	killHelper(t, h)
	h.Kubectl("exec", "box", "--", "touch", "/go")
	playbook.Wait().OK()
	assert.Equal(t, 1, runsInBox(h))
}
