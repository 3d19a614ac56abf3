package reuse

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const forward = `kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: web, port: 80}`

func forwarders(h *harness.H) []int { return processes(h, "port-forward") }

// startForwarding starts a playbook in which five hosts ask for one forward, and which is then held.
func startForwarding(t *testing.T, c cloud, more string) (playbook *harness.Process, forwarder int, open func()) {
	c.NeedPods()
	c.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {terminationGracePeriodSeconds: 0,
  containers: [{name: main, image: nginx, readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 1, timeoutSeconds: 30}}]}}`)
	c.Kubectl("wait", "--timeout=300s", "--for=condition=Ready", "pod/web")
	task, await, open := gate(t, c.H)
	playbook = c.StartPlaybook(`[{hosts: all, connection: local, gather_facts: false, tasks: [{`+forward+`, register: web},
  {raw: "echo {{ web.local_port }} > `+c.Dir+`/port", run_once: true}]}, {hosts: localhost, gather_facts: false, tasks: [`+task+more+`]}]`,
		"-i", c.WriteFile("hosts", "host[1:5]"))
	t.Cleanup(open)
	await()
	running := forwarders(c.H)
	require.Len(t, running, 1)
	return playbook, running[0], open
}

func getThroughForward(h *harness.H) error {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://127.0.0.1:" + strings.TrimSpace(h.ReadFile("port")))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func awaitNoForwarder(t *testing.T, h *harness.H) {
	require.Eventually(t, func() bool { return len(forwarders(h)) == 0 }, 30*time.Second, 10*time.Millisecond)
}

func TestAForwardHoldsNoPipeAndEndsWithItsRun(t *testing.T) {
	c := newCloud(t, "")
	playbook, forwarder, open := startForwarding(t, c, `, {name: async, `+forward+`, async: 60, poll: 1, ignore_errors: true}`)
	require.NoError(t, getThroughForward(c.H))
	assertHoldsNoPipe(t, forwarder, "[1-9]*")
	assertNoTokenOnDisk(t, c)
	var port int
	_, err := fmt.Sscan(c.ReadFile("port"), &port)
	require.NoError(t, err)
	assert.Contains(t, c.ReadFile("/proc/net/tcp"), fmt.Sprintf(" 0100007F:%04X 00000000:0000 0A ", port), "it listens on loopback only")
	open()
	assert.Contains(t, playbook.Wait().OK().Task("async").Msg(), "must run on the controller")
	awaitNoForwarder(t, c.H)
}

// Without reuse and with a long path, the forward can count on neither the helper nor Ansible's clean-up.
func TestAForwardEndsWithARunThatIsKilled(t *testing.T) {
	c := newCloud(t, "")
	c.Env["KUBEGO_REUSE_CONNECTIONS"] = "false"
	c.Env["ANSIBLE_LOCAL_TEMP"] = filepath.Join(c.Home, strings.Repeat("long", 30))
	playbook, forwarder, _ := startForwarding(t, c, "")
	folder := filepath.Dir(socketOf(t, forwarder))
	require.NoError(t, getThroughForward(c.H))
	assert.Empty(t, helpers(c.H))
	playbook.Signal(syscall.SIGKILL)
	awaitNoForwarder(t, c.H)
	assert.NoDirExists(t, folder)
}
