package harness

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Tunnel is an HTTP CONNECT proxy on loopback that connects only to loopback.
type Tunnel struct {
	// URL is the proxy's address, without credentials.
	URL string

	credentials string
	mutex       sync.Mutex
	headers     []http.Header
}

// ConnectProxy starts a Tunnel for the length of the test. Unless credentials is
// empty, it demands that "user:password" by basic authentication.
func ConnectProxy(t *testing.T, credentials string) *Tunnel {
	t.Helper()
	p := &Tunnel{credentials: credentials}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// OverTLS gives a second, https address of the tunnel, and the certificate that it shows there.
func (p *Tunnel) OverTLS(t *testing.T) (address, certificate string) {
	t.Helper()
	server := ServeTLS(t, http.HandlerFunc(p.serve))
	return server.URL, Certificate(server)
}

// Headers are those of each request so far, refused ones too, with the target as Host.
func (p *Tunnel) Headers() []http.Header {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.headers)
}

func (p *Tunnel) serve(w http.ResponseWriter, r *http.Request) {
	r.Header.Set("Host", r.Host)
	p.mutex.Lock()
	p.headers = append(p.headers, r.Header.Clone())
	p.mutex.Unlock()

	host := r.URL.Hostname()
	switch {
	case p.credentials != "" && r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(p.credentials)):
		w.Header().Set("Proxy-Authenticate", `Basic realm="test"`)
		http.Error(w, "wrong or missing credentials", http.StatusProxyAuthRequired)
	case r.Method != http.MethodConnect:
		http.Error(w, "only CONNECT is served", http.StatusMethodNotAllowed)
	case host != "localhost" && !net.ParseIP(host).IsLoopback():
		http.Error(w, "only loopback is served", http.StatusForbidden)
	default:
		if err := splice(w, r.URL.Host); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	}
}

// splice reports only errors from before the tunnel is open. After that, either
// side may hang up as it likes.
func splice(w http.ResponseWriter, target string) error {
	server, err := net.Dial("tcp", target)
	if err != nil {
		return err
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	relay(client, buffered, server)
	return nil
}

func relay(client io.Writer, fromClient io.Reader, server net.Conn) {
	go func() {
		_, _ = io.Copy(server, fromClient)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
