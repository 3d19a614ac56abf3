package reuse

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const listsReleases = `kubego.core.helm_list: {namespace: "{{ ns }}"}`

func standbys(h *harness.H) []int { return processes(h, "standby") }

func awaitNoStandby(t *testing.T, h *harness.H) { awaitNoProcess(t, h, "standby") }

// awaitsStandby is a task that ends once the run's standby greets. On a busy machine a module's task would not wait that long.
func awaitsStandby(h *harness.H) string {
	return fmt.Sprintf(`{raw: "{{ ansible_playbook_python }} %s"}`, h.WriteFile("await.py", `
import glob, os, socket
standby = socket.socket(socket.AF_UNIX)
standby.connect(glob.glob(os.path.expanduser("~/.ansible/tmp/*/standby.socket"))[0])
assert standby.recv(1)
`))
}

// startStandby starts a playbook that lists releases, is held until open is called, and then runs the tasks. It returns the standby's ID too.
func startStandby(t *testing.T, h *harness.H, tasks ...string) (playbook *harness.Process, standby int, open func()) {
	task, await, open := gate(t, h)
	playbook = h.StartPlaybook(onLocalhost(append([]string{"{" + listsReleases + "}", awaitsStandby(h), task}, tasks...)...))
	t.Cleanup(open)
	await()
	running := standbys(h)
	require.Len(t, running, 1)
	return playbook, running[0], open
}

func TestAStandbyBehavesAsAProcessOfTheTasksOwn(t *testing.T) {
	c := newCloud(t, "")
	c.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	c.WriteFile("chart/templates/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {text: {{ .Values.text | quote }}}}")
	const install = `kubego.core.helm: {name: app, chart_ref: ./chart, namespace: "{{ ns }}", values: {text: "{{ 'ü' * 100000 }}"}}`
	playbook, standby, open := startStandby(t, c.H,
		`{name: predicted, check_mode: true, `+install+`}`,
		`{name: first, `+install+`}`,
		`{name: second, `+install+`}`,
		`{name: bad, kubego.core.helm: {name: app, timeout: [soon]}, ignore_errors: true}`,
	)
	open()
	run := playbook.Wait().OK()
	assert.NotContains(t, standbys(c.H), standby)
	assert.Equal(t, []bool{true, true, false}, []bool{run.Task("predicted").Changed(), run.Task("first").Changed(), run.Task("second").Changed()})
	assert.Equal(t, "1", run.Task("second").Get("status.revision"))
	assert.Equal(t, strings.Repeat("ü", 100000), run.Task("second").Get("status.values.text"))
	assert.Contains(t, run.Task("bad").Msg(), "timeout")
	assert.Equal(t, 1, c.plugin.Runs())
	awaitNoStandby(t, c.H)
}

func TestAStandbyServesOnlyItsOwnEnvironmentAndFolder(t *testing.T) {
	h := harness.New(t)
	// The credential lasts for one task.
	h.Env["KUBECONFIG"] = h.Plugin(h.Admin.Server, fmt.Sprintf(`token=%s; expires=$(date -u -d '+5 seconds' +%%Y-%%m-%%dT%%H:%%M:%%SZ)
		echo "$(tr '\0' '\n' </proc/$PPID/cmdline | sed -n 2p):$AWS_PROFILE:$(basename "$(pwd -P)")" >>%s/callers`, h.AdminToken(), h.Dir)).Kubeconfig
	list := func(keywords string) string { return "{" + listsReleases + ", " + keywords + "}, " + awaitsStandby(h) }
	const usual, other = "environment: {AWS_PROFILE: usual}", "environment: {AWS_PROFILE: other}"
	h.WriteFile("near/play.yml", onLocalhost(list(usual), list(usual), list(other), list(usual), list(usual+", vars: {kubego_reuse_connections: false}"), list(usual)))
	h.WriteFile("far/play.yml", onLocalhost(list(usual)))
	for _, h.Ansible = range []string{"ansible", "ansible-2.16"} {
		h.WriteFile("callers", "")
		run := h.Playbook(fmt.Sprintf(`[{import_playbook: %[1]s/near/play.yml}, {import_playbook: %[1]s/far/play.yml}]`, h.Dir), "-vvv").OK()
		assert.Equal(t, 3, strings.Count(run.Stdout, "EXEC helm_list in the run's standby"), h.Ansible)
		assert.Equal(t, []string{
			"helm_list:usual:near", "standby:usual:near",
			"helm_list:other:near", "standby:usual:near",
			"helm_list:usual:near", "standby:usual:near",
			"helm_list:usual:far",
		}, callers(h), h.Ansible)
	}
}

func TestAStandbyReadsFilesOnlyOnceItsTaskHasCome(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBECONFIG"] = h.WriteFile("kubeconfig", h.ReadFile(h.Env["KUBECONFIG"]))
	playbook, _, open := startStandby(t, h, `{name: refused, `+listsReleases+`}`)
	h.WriteFile("kubeconfig", h.ReadFile(h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods], verbs: [get]}]`)))
	open()
	assert.Contains(t, playbook.Wait().Task("refused").Msg(), "403 Forbidden")
}

func TestAStandbyIsPrivateAndEndsWithARunThatIsKilled(t *testing.T) {
	h := harness.New(t)
	playbook, standby, _ := startStandby(t, h)
	socket := socketOf(t, standby)
	assertPrivate(t, socket)
	assertHoldsNoPipe(t, standby, "*")
	playbook.Signal(syscall.SIGKILL)
	awaitNoStandby(t, h)
	assert.NoFileExists(t, socket)
}

func TestAStandbyThatIsDeadOrStuckIsDoneWithout(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"dead": syscall.SIGKILL, "stuck": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			playbook, standby, open := startStandby(t, h, "{"+listsReleases+"}", "{"+listsReleases+"}")
			require.NoError(t, syscall.Kill(standby, signal))
			open()
			run := playbook.Wait()
			if signal == syscall.SIGSTOP {
				require.NoError(t, syscall.Kill(standby, syscall.SIGCONT))
			}
			run.OK()
			awaitNoStandby(t, h)
		})
	}
}

// hangs is a task whose credential plugin creates the file "asked", and "stopped" when it is told to stop.
func hangs(h *harness.H, keywords string) (task string, plugin *harness.Plugin) {
	plugin = h.Plugin(h.Admin.Server, fmt.Sprintf(`trap 'touch %[1]s/stopped; exit 1' TERM; touch %[1]s/asked; while kill -0 $PPID; do sleep 0.1; done`, h.Dir))
	return fmt.Sprintf(`{name: hangs, kubego.core.helm_list: {kubeconfig: %s}, ignore_errors: true, %s}`, plugin.Kubeconfig, keywords), plugin
}

func TestATaskIsNotRepeatedWhenItsStandbyDies(t *testing.T) {
	for signal, says := range map[syscall.Signal]string{syscall.SIGKILL: "ended without a result", syscall.SIGQUIT: "goroutine 1"} {
		t.Run(signal.String(), func(t *testing.T) {
			h := harness.New(t)
			task, plugin := hangs(h, "")
			playbook, standby, open := startStandby(t, h, task, "{"+listsReleases+"}")
			open()
			awaitFile(t, filepath.Join(h.Dir, "asked"))
			require.NoError(t, syscall.Kill(standby, signal))
			cut := playbook.Wait().OK().Task("hangs")
			assert.True(t, cut.Failed())
			assert.Contains(t, cut.Text("module_stderr"), says)
			assert.Equal(t, 1, plugin.Runs())
		})
	}
}

func TestATasksTimeoutStopsItsStandby(t *testing.T) {
	h := harness.New(t)
	task, _ := hangs(h, "timeout: 3")
	playbook, _, open := startStandby(t, h, task, `{raw: "test -e `+h.Dir+`/stopped"}`)
	open()
	assert.True(t, playbook.Wait().OK().Task("hangs").Failed())
}

func TestTheEndOfARunStopsItsWorkingStandby(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			h := harness.New(t)
			task, _ := hangs(h, "")
			playbook, _, open := startStandby(t, h, task)
			open()
			awaitFile(t, filepath.Join(h.Dir, "asked"))
			playbook.Signal(signal)
			awaitFile(t, filepath.Join(h.Dir, "stopped"))
			awaitNoStandby(t, h)
		})
	}
}

// Since ansible-core 2.19 a task has no terminal.
func TestACredentialPluginMayAskAtTheTerminalInAnyHelmTask(t *testing.T) {
	h := harness.New(t)
	h.Ansible = "ansible-2.16"
	h.Env["KUBECONFIG"] = h.Plugin(h.Admin.Server, "echo asking >/dev/tty || exit 1; token="+h.AdminToken()+"; "+noteCaller(h)).Kubeconfig
	playbook := h.WriteFile("play.yml", onLocalhost(slices.Repeat([]string{"{" + listsReleases + "}"}, 3)...))
	h.Command("script", "-qec", h.Tool(h.Ansible, "ansible-playbook")+" -e ns="+h.Namespace+" "+playbook, "/dev/null").OK()
	assert.Equal(t, []string{"helm_list"}, callers(h))
}

func TestTwentyForksKeepOneStandbyWaiting(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	h.WriteFile("chart/templates/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-map}}")
	task, await, open := gate(t, h)
	playbook := h.StartPlaybook(`
		- hosts: all
		  gather_facts: false
		  connection: local
		  tasks:
		    - {name: own, kubego.core.helm_template: {chart_ref: ./chart, release_name: "{{ inventory_hostname }}"}}
		- {hosts: localhost, gather_facts: false, tasks: [`+task+`]}
	`, "-i", h.WriteFile("hosts", "host[1:20]"), "-f", "20")
	t.Cleanup(open)
	await()
	assert.Eventually(t, func() bool { return len(standbys(h)) == 1 }, 30*time.Second, 10*time.Millisecond)
	open()
	run := playbook.Wait().OK()
	for i := range 20 {
		host := fmt.Sprint("host", i+1)
		assert.Contains(t, run.TaskOn(host, "own").Text("stdout"), host+"-map")
	}
	awaitNoStandby(t, h)
}
