package harness

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kubego/tests/cluster"
)

// Fault decides the fate of one request, and may run for several at once.
// pass.ServeHTTP(w, r) hands it to the API server; with an httptest.NewRecorder()
// for w, the server acts on it but the client is still unanswered.
type Fault func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// FaultProxy puts a TLS proxy on loopback in front of the API server, and gives
// the path of a kubeconfig for it. Requests are passed on as Admin, watches and
// upgraded connections too.
func (h *H) FaultProxy(fault Fault) string {
	h.t.Helper()
	server := h.newProxy(fault)
	server.StartTLS()
	// Without some credential, kubectl and helm would prompt for a password.
	return h.scratchFile(cluster.Credentials{Server: server.URL, CA: Certificate(server), Token: "fault-proxy"}.Kubeconfig())
}

// newProxy returns a server that is not started yet, and that ends with the test.
func (h *H) newProxy(fault Fault) *httptest.Server {
	h.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", h.Kubeconfig)
	require.NoError(h.t, err)
	config.NextProtos = []string{"http/1.1"} // HTTP/2 has no upgrades.
	transport, err := rest.TransportFor(config)
	require.NoError(h.t, err)
	target, err := url.Parse(config.Host)
	require.NoError(h.t, err)
	quiet := log.New(io.Discard, "", 0)
	pass := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Authorization")
		},
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault(w, r, pass) }))
	server.Config.ErrorLog = quiet
	// The test's end releases stalled requests and open watches.
	server.Config.BaseContext = func(net.Listener) context.Context { return h.t.Context() }
	h.t.Cleanup(server.Close)
	return server
}

// Answer refuses a Fault's request with a Status as the API server would.
// Set headers such as Retry-After first.
func Answer(w http.ResponseWriter, code int) {
	reason := strings.ReplaceAll(http.StatusText(code), " ", "")
	if code == http.StatusInternalServerError {
		reason = "InternalError"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": "injected fault", "reason": %q, "code": %d}`, reason, code)
}

// Drop closes a Fault's connection. It does not return.
func Drop() { panic(http.ErrAbortHandler) }

// Stall holds a Fault's request until its client gives up, then drops it.
func Stall(r *http.Request) {
	// The server notices a closed connection only once the body is read.
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
	Drop()
}
