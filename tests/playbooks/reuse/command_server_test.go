package reuse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const countsRuns = `{raw: "echo >>/kept/runs"}`

func commandServers(h *harness.H) []int { return processes(h, "commands") }

func awaitNoCommandServer(t *testing.T, h *harness.H) { awaitNoProcess(t, h, "commands") }

func runsInBox(h *harness.H) int { return len(h.Kubectl("exec", "box", "--", "cat", "/kept/runs")) }

// startServed starts a playbook that runs commands, is held until open is called, and then runs the tasks. It returns the server's ID too.
func startServed(t *testing.T, h *harness.H, tasks ...string) (playbook *harness.Process, server int, open func()) {
	task, await, open := gate(t, h)
	playbook = h.StartPlaybook(inBox(append([]string{locally(task)}, tasks...)...))
	t.Cleanup(open)
	await()
	running := commandServers(h)
	require.Len(t, running, 1)
	return playbook, running[0], open
}

// noteCaller is code for a credential plugin whose credential lasts for one command. It notes which process asked.
func noteCaller(h *harness.H) string {
	return fmt.Sprintf(`tr '\0' '\n' </proc/$PPID/cmdline | sed -n 2p >>%s/callers; expires=$(date -u -d '+5 seconds' +%%Y-%%m-%%dT%%H:%%M:%%SZ)`, h.Dir)
}

// callers leaves out repeats, as a slow command may outlast its credential.
func callers(h *harness.H) []string { return slices.Compact(strings.Fields(h.ReadFile("callers"))) }

func TestTheCommandServerServesOnlyItsOwnEnvironment(t *testing.T) {
	h := startBox(t)
	h.Env["KUBECONFIG"] = h.Plugin(h.Admin.Server, "token="+h.AdminToken()+"; "+noteCaller(h)).Kubeconfig
	for _, h.Ansible = range []string{"ansible", "ansible-2.16"} {
		h.WriteFile("callers", "")
		h.Playbook(inBox(
			`{raw: "true", vars: {ansible_kubectl_local_env_vars: {AWS_PROFILE: other}}}`,
			`{raw: "true"}`,
			`{raw: "true", vars: {kubego_reuse_connections: false}}`,
			`{raw: "true"}`,
		)).OK()
		assert.Equal(t, []string{"connection", "commands", "connection", "commands", "connection", "commands"}, callers(h), h.Ansible)
	}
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
	// The plugin's second run is one for the server, and still gives too little.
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
	h.Env["KUBECONFIG"] = h.Plugin(h.Admin.Server, "echo asking >/dev/tty || exit 1; token="+h.AdminToken()+"; "+noteCaller(h)).Kubeconfig
	command := h.Tool(h.Ansible, "ansible-playbook") + " -e ns=" + h.Namespace + " " + h.WriteFile("play.yml", inBox(countsRuns))
	h.Command("script", "-qec", command, "/dev/null").OK()
	assert.Equal(t, []string{"connection"}, callers(h))
}

func TestTwentyForksShareOneCommandServer(t *testing.T) {
	h := startBox(t)
	task, await, open := gate(t, h)
	playbook := h.StartPlaybook(`
		- hosts: all
		  gather_facts: false
		  vars: {ansible_connection: kubego.core.kubectl, ansible_kubectl_pod: box, ansible_kubectl_namespace: "{{ ns }}"}
		  tasks:
		    - raw: "true"
		    - {name: own, raw: "yes {{ inventory_hostname }} | head -n 20000; echo {{ inventory_hostname }} >&2"}
		- {hosts: localhost, gather_facts: false, tasks: [`+task+`]}
	`, "-i", h.WriteFile("hosts", "host[1:20]"), "-f", "20")
	await()
	assert.Len(t, commandServers(h), 1)
	open()
	run := playbook.Wait().OK()
	for i := range 20 {
		host := fmt.Sprint("host", i+1)
		own := run.TaskOn(host, "own")
		assert.Equal(t, []any{strings.Repeat(host+"\n", 20000), host + "\n"}, []any{own.Get("stdout"), own.Get("stderr")}, host)
	}
	awaitNoCommandServer(t, h)
}

func TestTheCommandServerIsPrivateAndEndsWithARunThatIsKilled(t *testing.T) {
	h := startBox(t)
	c := cloud{H: h, relay: h.Relay(0), token: h.AdminToken()}
	c.usePlugin("token=" + c.token)
	playbook, server, _ := startServed(t, h)
	socket := socketOf(t, server)
	assertPrivate(t, socket)
	assertHoldsNoPipe(t, server, "[1-9]*")
	assertNoTokenOnDisk(t, c)
	playbook.Signal(syscall.SIGKILL)
	awaitNoCommandServer(t, h)
	assert.NoFileExists(t, socket)
}

func TestACommandIsNotRepeatedWhenTheCommandServerDies(t *testing.T) {
	h := startBox(t)
	playbook, server, open := startServed(t, h, `{name: cut, raw: "echo >>/kept/runs; sleep 60", ignore_unreachable: true}`, countsRuns, countsRuns)
	open()
	h.Kubectl("exec", "box", "--", "sh", "-c", "until [ -e /kept/runs ]; do sleep 0.1; done")
	require.NoError(t, syscall.Kill(server, syscall.SIGKILL))
	assert.Contains(t, playbook.Wait().Task("cut").Msg(), "may have run, and was not repeated")
	assert.Equal(t, 3, runsInBox(h))
}

func TestACommandOutlastsTheCommandServersSocket(t *testing.T) {
	h := startBox(t)
	playbook, server, open := startServed(t, h, `{raw: "echo >>/kept/runs; until [ -e /kept/done ]; do sleep 0.1; done"}`, countsRuns)
	socket := socketOf(t, server)
	open()
	h.Kubectl("exec", "box", "--", "sh", "-c", "until [ -e /kept/runs ]; do sleep 0.1; done")
	require.NoError(t, os.Remove(socket))
	h.Kubectl("exec", "box", "--", "sh", "-c", "sleep 2; touch /kept/done")
	playbook.Wait().OK()
	assert.Equal(t, 2, runsInBox(h))
	awaitNoCommandServer(t, h)
}

func TestRefusedCommandsLeaveNoConnectionOpen(t *testing.T) {
	h := startBox(t)
	task, await, open := gate(t, h)
	t.Cleanup(open)
	const refusals = 20
	reader := h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods], verbs: [get]}]`)
	refused := slices.Repeat([]string{`{raw: hostname, ignore_unreachable: true, vars: {ansible_kubectl_kubeconfig: ` + reader + `}}`}, refusals)
	playbook := h.StartPlaybook(inBox(append(refused, locally(task))...))
	await()
	running := commandServers(h)
	require.Len(t, running, 1)
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", running[0]))
	require.NoError(t, err)
	assert.Less(t, len(descriptors), refusals)
	open()
	playbook.Wait()
	named, _ := audited(t, h)
	assert.GreaterOrEqual(t, len(named), refusals)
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

func TestACommandServerThatIsStuckIsDoneWithout(t *testing.T) {
	h := startBox(t)
	playbook, server, open := startServed(t, h, countsRuns)
	require.NoError(t, syscall.Kill(server, syscall.SIGSTOP))
	open()
	run := playbook.Wait()
	require.NoError(t, syscall.Kill(server, syscall.SIGCONT))
	run.OK()
	awaitNoCommandServer(t, h)
	assert.Equal(t, 1, runsInBox(h))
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

func TestCommandsUnderALongHomePath(t *testing.T) {
	h := startBox(t)
	h.Env["ANSIBLE_LOCAL_TEMP"] = filepath.Join(h.Home, strings.Repeat("long", 30))
	h.Playbook(inBox(countsRuns)).OK()
	named, _ := audited(t, h)
	assert.Equal(t, []string{"true", "true"}, named, "a waiting shell ran the third")
	assert.Equal(t, 1, runsInBox(h))
}
