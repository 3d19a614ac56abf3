package pods

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestAForwardFollowsItsTarget(t *testing.T) {
	h := startWeb(t, "1", unscheduled)
	h.Vars["kubego_reuse_connections"] = false
	h.WriteFile("password", "open")
	h.WriteFile("files/vaulted", h.ReadFile(h.Kubeconfig))
	h.Command("ansible-vault", "encrypt", "--vault-password-file=password", "files/vaulted").OK()
	res := h.Play(`
		- name: service
		  kubego.core.k8s_port_forward: &service {namespace: "{{ ns }}", target: service/web, port: 80, kubeconfig: vaulted}
		  register: web
		- name: before
		  uri: &get {url: "http://127.0.0.1:{{ web.local_port }}/", return_content: true, use_proxy: false, timeout: 120}
		- kubego.core.k8s_rollout: {namespace: "{{ ns }}", kind: Deployment, name: web, state: restarted, wait: true, wait_timeout: 300}
		- {name: after, uri: *get}
		- {name: again, kubego.core.k8s_port_forward: *service, check_mode: true}
		- {name: closed port, kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: deploy/web, port: 81}, register: closed}
		- {name: "fails: nothing listens", uri: {url: "http://127.0.0.1:{{ closed.local_port }}/", use_proxy: false, timeout: 120}}
		- {name: "fails: taken", kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: deploy/web, port: http, local_port: "{{ web.local_port }}"}}
		- {name: end closed, kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: deployment/web, state: absent}}
		- {name: end another port, kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: svc/web, port: 443, state: absent}}
		- {name: "fails: still taken", kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: deploy/web, port: http, local_port: "{{ web.local_port }}"}}
		- {name: end, kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: svc/web, port: 80, state: absent}}
		- {name: freed, kubego.core.k8s_port_forward: {namespace: "{{ ns }}", target: deploy/web, port: http, local_port: "{{ web.local_port }}"}}
		- {name: by name, uri: *get}
	`, "--vault-password-file=password")
	first, second := res.Task("service"), res.Task("again")
	assert.NotEqual(t, first.Get("pod"), second.Get("pod"))
	for task, pod := range map[string]string{"before": first.Text("pod"), "after": second.Text("pod"), "by name": second.Text("pod")} {
		assert.Equal(t, pod+"\n", res.Task(task).Get("content"), task)
	}
	for _, name := range []string{"service", "again", "freed"} {
		assert.Equal(t, []any{false, first.Get("local_port")}, []any{res.Task(name).Changed(), res.Task(name).Get("local_port")}, name)
	}
	assert.Contains(t, res.Task("taken").Msg(), "address already in use")
	assert.Contains(t, strings.Join(res.Task("end closed").Warnings(), ""), "refused")
}

// forward starts a forward that lasts for the test, and returns its address.
func forward(t *testing.T, h *harness.H, args map[string]any) string {
	args["namespace"] = h.Namespace
	result := h.Module("k8s_port_forward", args)
	require.False(t, result.Failed(), result.Msg())
	return fmt.Sprint("127.0.0.1:", result.Get("local_port"))
}

func assertEchoes(t *testing.T, address string, size int) {
	connection, err := net.Dial("tcp", address)
	if !assert.NoError(t, err) {
		return
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(5 * time.Minute))
	sent, received := make([]byte, size), make([]byte, size)
	_, _ = rand.Read(sent)
	go func() { _, _ = connection.Write(sent) }()
	_, err = io.ReadFull(connection, received)
	assert.NoError(t, err)
	assert.True(t, bytes.Equal(sent, received))
}

var echoServer = pod("app", "", `containers: [{name: main, image: busybox, command: [nc, -ll, -p, "7000", -e, cat],
  readinessProbe: {tcpSocket: {port: 7000}, periodSeconds: 1, timeoutSeconds: 30}}]`)

func TestAForwardCarriesBytes(t *testing.T) {
	h := startOnly(t, func(*harness.H) string { return echoServer })
	h.JoinRun()
	declinable := []string{"websocket", "SPDY/3.1"}
	if h.KubernetesBefore("1.31") {
		// These forward ports by SPDY alone.
		declinable = declinable[:1]
	}
	for _, declined := range declinable {
		address := forward(t, h, map[string]any{"target": "app", "port": 7000, "kubeconfig": h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if r.Header.Get("Upgrade") == declined {
				harness.Answer(w, http.StatusBadRequest)
			} else {
				pass.ServeHTTP(w, r)
			}
		})})
		var connections sync.WaitGroup
		for _, size := range []int{1, 100_000, 4 << 20} {
			connections.Go(func() { assertEchoes(t, address, size) })
		}
		connections.Wait()
	}

	// The token is revoked at the first request of the forward's own process.
	var started atomic.Bool
	kubeconfig, refusals := h.ExpiringCredentials(func(*http.Request) bool { return started.Load() })
	address := forward(t, h, map[string]any{"target": "app", "port": 7000, "kubeconfig": kubeconfig})
	started.Store(true)
	assertEchoes(t, address, 1)
	assert.Positive(t, refusals())
}

func TestAConnectionWaitsForAPodThatComesBack(t *testing.T) {
	h := startWeb(t, "1", "")
	h.JoinRun()
	address := forward(t, h, map[string]any{"target": "svc/web", "port": "web", "wait_timeout": 300})
	h.Kubectl("patch", "service/web", "--patch={\"spec\": {\"selector\": {\"app\": \"none\"}}}")
	connection, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer connection.Close()
	_, err = io.WriteString(connection, "GET / HTTP/1.0\r\n\r\n")
	require.NoError(t, err)

	for phrase, args := range map[string]map[string]any{
		"none matches app=none, after 1s (wait_timeout)": {"target": "svc/web", "port": 80, "wait_timeout": 1},
		"it has no TCP port 8000; it has web 80":         {"target": "svc/web", "port": 8000},
		`services "db" not found`:                        {"target": "svc/db", "port": 80},
		"pods/portforward": {"target": "deploy/web", "port": 80, "kubeconfig": h.ServiceAccountKubeconfig(
			`[{apiGroups: ["", apps], resources: [pods, deployments], verbs: [get, list]}]`)},
	} {
		args["namespace"] = h.Namespace
		assertRefused(t, h.Module("k8s_port_forward", args), phrase)
	}
	predicted := h.Module("k8s_port_forward", map[string]any{"namespace": h.Namespace, "target": "svc/web", "port": 80, "_ansible_check_mode": true})
	assert.Equal(t, []any{true, 0}, []any{predicted.Skipped(), predicted.Get("local_port")})

	h.Kubectl("patch", "service/web", "--patch={\"spec\": {\"selector\": {\"app\": \"web\"}}}")
	answer, err := io.ReadAll(connection)
	require.NoError(t, err)
	assert.Contains(t, string(answer), "\r\n\r\nweb-")
}
