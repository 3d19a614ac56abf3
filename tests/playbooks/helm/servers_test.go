package helm

import (
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kubego/tests/cluster"
	"kubego/tests/harness"
)

// publish packages charts into the folder repo, indexes it, and gives a handler that serves it.
func publish(t *testing.T, h *harness.H, charts ...files) http.Handler {
	folder := filepath.Join(h.Dir, "repo")
	for _, chart := range charts {
		helm3(h, "package", write(t, h, "published", chart), "-d", folder)
	}
	helm3(h, "repo", "index", folder)
	return http.FileServer(http.Dir(folder))
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// servePrivately adds TLS by a private CA, whose file is ca.pem, and demands the password marker of the user deploy.
func servePrivately(t *testing.T, h *harness.H, handler http.Handler) string {
	authority, err := cluster.NewAuthority()
	require.NoError(t, err)
	pair, err := authority.Issue("server")
	require.NoError(t, err)
	certificate, err := pair.TLS()
	require.NoError(t, err)
	h.WriteFile("ca.pem", authority.Cert)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "deploy" || password != marker {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(t.Output(), "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// socketFolder has a short path, as a socket needs.
func socketFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("", "sockets")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// registry starts Debian's docker-registry on a socket of its own, and gives a handler that leads to it.
func registry(t *testing.T, h *harness.H) http.Handler {
	program, err := exec.LookPath("docker-registry")
	if err != nil {
		h.Skip("docker-registry is not installed")
	}
	socket := filepath.Join(socketFolder(t), "socket")
	h.Start(program, "serve", h.WriteFile("registry.yml", fmt.Sprintf(
		"version: 0.1\nlog: {level: error}\nstorage: {inmemory: {}}\nhttp: {net: unix, addr: %q, relativeurls: true}\n", socket)))
	require.Eventually(t, func() bool { _, err := os.Stat(socket); return err == nil }, time.Minute, 20*time.Millisecond)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "registry"})
	proxy.Transport = &http.Transport{Dial: func(_, _ string) (net.Conn, error) { return net.Dial("unix", socket) }}
	return proxy
}

func hostOf(address string) string {
	_, host, _ := strings.Cut(address, "://")
	return host
}
