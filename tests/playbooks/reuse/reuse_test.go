// Package reuse tests the helper that keeps connections and credentials for the tasks of one run.
package reuse

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// cloud is a test whose kubeconfig leads through a relay, with a credential plugin.
type cloud struct {
	*harness.H
	relay  *harness.Relay
	plugin *harness.Plugin
	token  string
}

// newCloud runs script in the plugin, after $token is set to an administrator's.
func newCloud(t *testing.T, script string) cloud {
	h := harness.New(t)
	c := cloud{H: h, relay: h.Relay(0), token: h.AdminToken()}
	c.usePlugin("token=" + c.token + "\n" + script)
	return c
}

func (c *cloud) usePlugin(script string) {
	c.plugin = c.Plugin(c.relay.Server, script)
	c.Env["KUBECONFIG"] = c.plugin.Kubeconfig
}

// helpers lists the IDs of the helper processes of the test's runs.
func helpers(h *harness.H) []int { return processes(h, "helper") }

func processes(h *harness.H, name string) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		environment, _ := os.ReadFile(file)
		command, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
		if string(command) == "kubego\x00"+name+"\x00" && strings.Contains(string(environment), filepath.Dir(h.Home)+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitNoProcess(t *testing.T, h *harness.H, name string) {
	require.Eventually(t, func() bool { return len(processes(h, name)) == 0 }, 30*time.Second, 10*time.Millisecond)
}

func onLocalhost(tasks ...string) string {
	return "[{hosts: localhost, gather_facts: false, tasks: [" + strings.Join(tasks, ", ") + "]}]"
}

// gate returns a task that holds the playbook, a function that waits until it is there, and one that lets it go on.
func gate(t *testing.T, h *harness.H) (task string, await, open func()) {
	task = fmt.Sprintf(`{name: gate, raw: "touch %[1]s/reached; while [ -d %[1]s ] && [ ! -e %[1]s/open ]; do sleep 0.02; done"}`, h.Dir)
	return task, func() { awaitFile(t, filepath.Join(h.Dir, "reached")) }, func() { h.WriteFile("open", "") }
}

func awaitFile(t *testing.T, path string) {
	require.Eventually(t, func() bool { _, err := os.Stat(path); return err == nil }, time.Minute, 10*time.Millisecond)
}

func paths(requests []harness.Request) (all []string) {
	for _, request := range requests {
		all = append(all, request.URI)
	}
	return all
}

const read = `kubego.core.k8s_info: {kind: ServiceAccount, name: default, namespace: "{{ ns }}"}`

func TestARunConnectsAndLogsInOnce(t *testing.T) {
	t.Parallel()
	for _, ansible := range harness.Ansibles() {
		t.Run(ansible, func(t *testing.T) {
			c := newCloud(t, "")
			c.Ansible = ansible
			c.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
			inventory := c.WriteFile("k8s.yml", "{plugin: kubego.core.k8s, connections: [{namespaces: ["+c.Namespace+"]}]}")
			// The inventory's requests go side by side, and each may open a connection before the first is ready.
			task, await, open := gate(t, c.H)
			playbook := c.StartPlaybook(`
				- hosts: localhost
				  gather_facts: false
				  tasks:
				    - `+task+`
				    - {name: first, `+read+`}
				    - {name: second, `+read+`}
				    - kubego.core.k8s: {kind: ConfigMap, name: a, namespace: "{{ ns }}"}
				    - kubego.core.helm: {name: app, chart_ref: ./chart, namespace: "{{ ns }}"}
				    - {name: lookup, debug: {msg: "{{ query('kubego.core.k8s', kind='ConfigMap', resource_name='a', namespace=ns) | length }}"}}
			`, "-i", inventory)
			await()
			connections := c.relay.Connections()
			open()
			run := playbook.Wait().OK()
			assert.Equal(t, 1, c.plugin.Runs())
			assert.Equal(t, connections, c.relay.Connections())
			assert.EqualValues(t, "1", fmt.Sprint(run.Task("lookup").Get("msg")))
			assert.Equal(t, []string{"/api/v1/namespaces/" + c.Namespace + "/serviceaccounts/default"}, paths(run.Task("second").Requests()))
		})
	}
}

// So many requests make the helper collect garbage, and use each file descriptor many times.
func TestEachOfManyRequestsGetsItsOwnAnswer(t *testing.T) {
	h := harness.New(t)
	var objects, names []any
	for i := range 300 {
		names = append(names, fmt.Sprint("map-", i))
		objects = append(objects, harness.Object{"kind": "ConfigMap", "metadata": harness.Object{"name": names[i]}, "data": harness.Object{"a": strings.Repeat("a", 20000)}})
	}
	h.WriteFile("maps.json", harness.Object{"kind": "List", "items": objects}.JSON())
	task := h.Play(`[{name: all, kubego.core.k8s: {src: maps.json, namespace: "{{ ns }}", concurrency: 20, hidden_fields: [data]}}]`).Task("all")
	assert.Equal(t, names, task.Get("result.results.*.result.metadata.name"))
	assert.NotContains(t, task.Get("result.results.*.changed"), false)
}

func TestReuseCanBeTurnedOff(t *testing.T) {
	c := newCloud(t, "")
	const lookup = `debug: {msg: "{{ lookup('kubego.core.k8s', kind='ServiceAccount', resource_name='default', namespace=ns) }}"}`
	c.Vars["wanted"], c.Vars["kubego_reuse_connections"] = false, "{{ wanted }}"
	run := c.Play(`
		- {` + read + `}
		- {` + read + `}
		- {` + lookup + `}
		- set_fact: {kubego_reuse_connections: never}
		- {name: "fails: typo", ` + read + `}
	`)
	assert.Equal(t, []int{3, 3}, []int{c.plugin.Runs(), c.relay.Connections()})
	assert.Contains(t, run.Task("typo").Msg(), "kubego_reuse_connections must be true or false")

	c.Vars = map[string]any{}
	c.Env["KUBEGO_REUSE_CONNECTIONS"] = "no"
	c.Play("[{" + read + "}, {" + read + "}]")
	assert.Equal(t, 5, c.plugin.Runs())
}
