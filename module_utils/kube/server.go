package kube

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"kubego/module_utils/internal/redirect"
)

// parseServer reads the API server's address. It cleans the path, because a server answers a doubled
// slash with a redirect.
func parseServer(host string) (*url.URL, error) {
	server, err := url.Parse(host)
	if err != nil || server.Host == "" {
		return nil, errors.New("the API server's address is not a valid URL; check host, or the kubeconfig's server")
	}
	server = server.JoinPath()
	server.Path, server.RawPath = strings.TrimRight(server.Path, "/"), strings.TrimRight(server.RawPath, "/")
	return server, nil
}

func isLoopback(server *url.URL) bool {
	return strings.EqualFold(server.Hostname(), "localhost") || net.ParseIP(server.Hostname()).IsLoopback()
}

// checkRedirect follows a write only if it stays the same write. Its query holds dryRun.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if err := redirect.KeepMethod(next, via); err != nil {
		return err
	}
	if next.Method != http.MethodGet && !maps.EqualFunc(next.URL.Query(), via[0].URL.Query(), slices.Equal) {
		return fmt.Errorf("it redirects a %s to %s and changes its parameters; use an address that is not redirected", next.Method, next.URL.Path)
	}
	return nil
}
