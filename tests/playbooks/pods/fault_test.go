package pods

import (
	"bufio"
	"fmt"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// monitoredWriter shows a test the traffic of an upgraded connection. If onTraffic returns false, it is cut.
type monitoredWriter struct {
	http.ResponseWriter
	onTraffic func(total int64) bool
}

type monitoredConn struct {
	net.Conn
	onTraffic func(total int64) bool
	total     atomic.Int64
}

func (m monitoredWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(m.ResponseWriter).Hijack()
	return &monitoredConn{Conn: conn, onTraffic: m.onTraffic}, buffered, err
}

func (c *monitoredConn) count(n int, err error) (int, error) {
	keepOpen := c.onTraffic(c.total.Add(int64(n)))
	if !keepOpen {
		_ = c.Conn.Close()
		return 0, net.ErrClosed
	}
	return n, err
}

func (c *monitoredConn) Read(data []byte) (int, error)  { return c.count(c.Conn.Read(data)) }
func (c *monitoredConn) Write(data []byte) (int, error) { return c.count(c.Conn.Write(data)) }

// monitorStreams gives a kubeconfig whose streams pass through onTraffic. It declines all but SPDY, or all but WebSockets.
func monitorStreams(h *harness.H, spdy bool, onTraffic func(total int64) bool) string {
	return h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if isExec(r) && spdy == (r.Header.Get("Upgrade") == "websocket") {
			harness.Answer(w, http.StatusBadRequest)
			return
		}
		pass.ServeHTTP(monitoredWriter{w, onTraffic}, r)
	})
}

// inputNeedsSPDY reports whether the API server lacks the WebSocket that can end a command's input.
func inputNeedsSPDY(h *harness.H) bool { return h.KubernetesBefore("1.30") }

func assertAsksForSPDY(t *testing.T, res *harness.Result) {
	t.Helper()
	assert.Contains(t, res.Msg(), "before Kubernetes 1.30 input needs SPDY, so grant create on pods/exec")
	assert.False(t, res.Changed(), res.Msg())
}

func TestStreamsThatAreCut(t *testing.T) {
	t.Parallel()
	for name, spdy := range map[string]bool{"websocket": false, "spdy": true} {
		t.Run(name, func(t *testing.T) {
			h := start(t, "")
			kubeconfig := monitorStreams(h, spdy, func(total int64) bool { return total < 1e6 })
			run := func(module string, args map[string]any) *harness.Result {
				args["kubeconfig"] = kubeconfig
				return h.Module(module, onApp(h, args))
			}
			cut := run("k8s_exec", map[string]any{"command": "sh -c 'echo ran >>/runs; head -c 3000000 /dev/zero'"})
			assert.Contains(t, cut.Msg(), "closed before the command's exit status")
			assert.True(t, cut.Changed())
			assert.False(t, cut.Has("rc"))
			assert.Equal(t, "ran", inApp(h, "cat /runs"))

			whole := run("k8s_exec", map[string]any{"command": "sh -c 'wc -c; echo e >&2; exit 3'", "stdin": strings.Repeat("x", 300000)})
			if !spdy && inputNeedsSPDY(h) {
				assertAsksForSPDY(t, whole)
				assertAsksForSPDY(t, run("k8s_cp", map[string]any{"content": "x", "remote_path": "/x"}))
				return
			}
			assert.Equal(t, []any{"300000\n", "e\n", 3}, []any{whole.Get("stdout"), whole.Get("stderr"), whole.Get("rc")})

			writeRandomFile(t, filepath.Join(h.Dir, "noise"), 3)
			h.WriteFile("down/file", "old")
			inApp(h, "mkdir /up; echo old >/up/file; head -c 3000000 /dev/urandom >/noise")
			up := map[string]any{"local_path": "noise", "remote_path": "/up/file"}
			assert.Contains(t, run("k8s_cp", up).Msg(), "closed before")
			assert.Contains(t, run("k8s_cp", map[string]any{"state": "from_pod", "local_path": "down/file", "remote_path": "/noise"}).Msg(), "closed before")
			assert.Equal(t, "file\nold", runLocally(h, "ls -A down; cat down/file"))
			assert.Equal(t, "file\nold", inApp(h, `for i in $(seq 300); do [ "$(ls -A /up)" = file ] && break; sleep 0.1; done; ls -A /up; cat /up/file`))

			kubeconfig = monitorStreams(h, spdy, func(int64) bool { return true })
			assert.True(t, run("k8s_cp", up).Changed())
			assert.Equal(t, runLocally(h, "md5sum <noise"), inApp(h, "md5sum </up/file"))
		})
	}
}

// The API server pings the node of a stream that it translates every five seconds. If the command has
// ended by then, what is still on its way is lost, and the server reports success.
func TestOutputOverASlowLink(t *testing.T) {
	h := start(t, "")
	const size, duration = 14_000_000, 12 * time.Second
	started := time.Now()
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		pass.ServeHTTP(monitoredWriter{w, func(total int64) bool {
			time.Sleep(time.Until(started.Add(duration / size * time.Duration(total))))
			return true
		}}, r)
	})
	var modules []*harness.ModuleProcess
	for _, stdin := range []any{nil, "input"} {
		argv := []string{"sh", "-c", fmt.Sprintf("yes | head -c %d; exit 3", size)}
		modules = append(modules, h.StartModule("k8s_exec", onApp(h, map[string]any{"kubeconfig": kubeconfig, "argv": argv, "stdin": stdin})))
	}
	for _, module := range modules {
		res := module.Result()
		assert.Equal(t, []any{size, 3}, []any{len(res.Text("stdout")), res.Get("rc")}, res.Msg())
	}
}

func TestCopyThatIsTerminated(t *testing.T) {
	h := start(t, "")
	h.WriteFile("down/file", "old")
	inApp(h, "head -c 3000000 /dev/urandom >/noise")
	var halfway atomic.Bool
	kubeconfig := monitorStreams(h, inputNeedsSPDY(h), func(total int64) bool {
		if total > 1e6 {
			halfway.Store(true)
			<-t.Context().Done()
		}
		return true
	})
	module := h.StartModule("k8s_cp", onApp(h, map[string]any{"kubeconfig": kubeconfig, "state": "from_pod", "remote_path": "/noise", "local_path": "down/file"}))
	require.Eventually(t, halfway.Load, time.Minute, 10*time.Millisecond)
	module.Signal(syscall.SIGTERM)
	assert.Contains(t, module.Result().Msg(), "interrupted")
	assert.Equal(t, "file\nold", runLocally(h, "ls -A down; cat down/file"))
}

func TestHandshakeFaults(t *testing.T) {
	h := start(t, "")
	for name, c := range map[string]struct {
		fault    func(http.ResponseWriter, *http.Request)
		attempts int32
		msg      string
	}{
		"dropped":   {func(http.ResponseWriter, *http.Request) { harness.Drop() }, 1, "may have started"},
		"gateway":   {func(w http.ResponseWriter, _ *http.Request) { harness.Answer(w, http.StatusBadGateway) }, 1, "may have started"},
		"stalled":   {func(_ http.ResponseWriter, r *http.Request) { harness.Stall(r) }, 1, "request_timeout"},
		"throttled": {func(w http.ResponseWriter, _ *http.Request) { harness.Answer(w, http.StatusTooManyRequests) }, 2, ""},
	} {
		var attempts atomic.Int32
		kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if isExec(r) && attempts.Add(1) == 1 {
				c.fault(w, r)
			} else {
				pass.ServeHTTP(w, r)
			}
		})
		// The command outlasts the request timeout, which is for the handshake alone.
		res := h.Module("k8s_exec", onApp(h, map[string]any{"kubeconfig": kubeconfig, "command": "sleep 4", "request_timeout": 3}))
		assert.Equal(t, c.msg != "", res.Failed(), name)
		assert.Contains(t, res.Msg(), c.msg, name)
		assert.Equal(t, c.attempts, attempts.Load(), name)
	}
}

func TestStreamsThroughProxies(t *testing.T) {
	h := start(t, "")
	proxy := harness.ConnectProxy(t, "me:pass word")
	kubeconfig := h.WriteFile("proxied", h.ReadFile(h.Kubeconfig))
	cluster := strings.TrimSpace(h.Kubectl("config", "view", "--kubeconfig", kubeconfig, "-o", "jsonpath={.clusters[0].name}"))
	h.Kubectl("config", "set-cluster", cluster, "--kubeconfig", kubeconfig, "--proxy-url", strings.Replace(proxy.URL, "//", "//me:pass%20word@", 1))
	for _, options := range []map[string]any{
		{"proxy": proxy.URL, "proxy_headers": map[string]any{"proxy_basic_auth": "me:pass word", "user_agent": "agent"}},
		{"kubeconfig": kubeconfig, "proxy_headers": map[string]any{"user_agent": "agent"}},
	} {
		for module, args := range map[string]map[string]any{
			"k8s_exec": onApp(h, map[string]any{"command": "true"}),
			"k8s_cp":   onApp(h, map[string]any{"content": "x", "remote_path": "/x"}),
			"k8s_log":  {"namespace": h.Namespace, "name": "app"},
		} {
			args["container"] = "main"
			maps.Copy(args, options)
			before := len(proxy.Headers())
			res := h.Module(module, args)
			assert.False(t, res.Failed(), res.Msg())
			assert.Greater(t, len(proxy.Headers()), before, module)
		}
	}
	for _, header := range proxy.Headers() {
		assert.Equal(t, "agent", header.Get("User-Agent"))
	}
}

func TestStreamCredentials(t *testing.T) {
	h := start(t, "")
	exec := func(kubeconfig any) *harness.Result {
		return h.Module("k8s_exec", onApp(h, map[string]any{"kubeconfig": kubeconfig, "command": "echo in"}))
	}
	// A WebSocket is a GET and SPDY a POST, and neither role may read the pod.
	for _, verb := range []string{"create", "get"} {
		role := h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods/exec], verbs: [` + verb + `]}]`)
		assert.Equal(t, "in\n", exec(role).Get("stdout"), verb)
		fed := h.Module("k8s_exec", onApp(h, map[string]any{"kubeconfig": role, "command": "cat", "stdin": "fed"}))
		copied := h.Module("k8s_cp", onApp(h, map[string]any{"kubeconfig": role, "content": verb, "remote_path": "/verb"}))
		if verb == "get" && inputNeedsSPDY(h) {
			assertAsksForSPDY(t, fed)
			assertAsksForSPDY(t, copied)
			continue
		}
		assert.Equal(t, "fed", fed.Get("stdout"), verb)
		assert.True(t, copied.Changed(), verb)
		assert.Equal(t, verb, inApp(h, "cat /verb"))
	}

	for _, code := range []int{http.StatusNotFound, http.StatusBadGateway} {
		gateway := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if isExec(r) && r.Header.Get("Upgrade") != "websocket" {
				harness.Answer(w, code)
			} else {
				pass.ServeHTTP(w, r)
			}
		})
		fed := h.Module("k8s_exec", onApp(h, map[string]any{"kubeconfig": gateway, "command": "cat", "stdin": "fed"}))
		if inputNeedsSPDY(h) {
			assertAsksForSPDY(t, fed)
		} else {
			assert.Equal(t, "fed", fed.Get("stdout"), code)
		}
	}

	refused := exec(h.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods], verbs: [get]}]`))
	assert.Contains(t, refused.Msg(), `cannot create resource "pods/exec"`)
	assert.Equal(t, "Forbidden", refused.Get("reason"))
	assert.False(t, refused.Changed())

	plugin := h.WriteFile("login", "#!/bin/sh\necho 'please log in again' >&2; exit 1\n")
	config := kubeconfigOf(h, map[string]any{"exec": map[string]any{"apiVersion": "client.authentication.k8s.io/v1beta1", "command": plugin}})
	failed := h.Module("k8s_exec", onApp(h, map[string]any{"kubeconfig": config, "container": "main", "command": "true"}))
	assert.Contains(t, failed.Msg(), "please log in again")
	assert.False(t, failed.Changed())
}

func TestCopyWhenTarFails(t *testing.T) {
	h := startOnly(t, withGNUTools)
	h.WriteFile("down/file", "old")
	inApp(h, `mkdir /d /override; echo new >/d/file; cd /override; printf '#!/bin/sh\n/host/bin/tar "$@"; echo disk trouble >&2; exit 2' >tar; chmod +x tar`)
	for _, args := range []map[string]any{
		{"state": "from_pod", "remote_path": "/d/", "local_path": "down"},
		{"remote_path": "/d", "local_path": "down/"},
	} {
		res := h.Module("k8s_cp", onApp(h, args))
		assert.Contains(t, res.Msg(), "disk trouble (exit code 2)")
		assert.False(t, res.Changed())
	}
	assert.Equal(t, "file\nold", runLocally(h, "ls -A down; cat down/file"))
	assert.Equal(t, "file\nnew", inApp(h, "ls -A /d; cat /d/file"))

	// Were a new destination left behind, the next run would copy into it.
	h.WriteFile("down/sub/file", "")
	assert.True(t, h.Module("k8s_cp", onApp(h, map[string]any{"remote_path": "/d/fresh", "local_path": "down"})).Failed())
	assert.Equal(t, "file", inApp(h, "ls -A /d"))
	assert.True(t, h.Module("k8s_cp", onApp(h, map[string]any{"state": "from_pod", "remote_path": "/d", "local_path": "fresh"})).Failed())
	assert.NoDirExists(t, filepath.Join(h.Dir, "fresh"))

	// BusyBox's own sh would find its built-in tar.
	inApp(h, `cd /override; rm tar; printf '#!/host/bin/sh\nPATH=/nowhere exec /host/bin/sh "$@"' >sh; chmod +x sh`)
	for _, state := range []string{"to_pod", "from_pod"} {
		res := h.Module("k8s_cp", onApp(h, map[string]any{"state": state, "remote_path": "/d", "local_path": "down"}))
		assert.Contains(t, res.Msg(), "the image has no tar")
	}
}
