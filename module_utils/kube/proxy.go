package kube

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"kubego/module_utils/ansible"
)

// chooseProxy returns the proxy for the API server, or nil. A client talks to one host only, so the
// choice is made once.
func (a Access) chooseProxy(config *rest.Config, server *url.URL) (*url.URL, error) {
	if bypasses(a.NoProxy, server) {
		return nil, nil
	}
	choose := config.Proxy
	if a.Proxy != "" {
		choose = func(*http.Request) (*url.URL, error) { return parseProxy(a.Proxy) }
	} else if choose == nil {
		choose = http.ProxyFromEnvironment
	}
	proxy, err := choose(&http.Request{URL: server})
	if err != nil || proxy == nil {
		return nil, err
	}
	// In the URL the credentials reach the WebSocket and SPDY dialers too.
	if user, password, _ := strings.Cut(a.ProxyHeaders.ProxyBasicAuth, ":"); user != "" {
		own := *proxy
		own.User = url.UserPassword(user, password)
		return &own, nil
	}
	return proxy, nil
}

func parseProxy(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
		return nil, errors.New("proxy must be an http, https or socks5 URL, with any special characters in its password percent-encoded")
	}
	return proxy, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// bypasses reads no_proxy. The standard library's matcher would also exempt loopback, where a
// tunnel to a cluster often ends.
func bypasses(noProxy string, server *url.URL) bool {
	host := strings.ToLower(server.Hostname())
	address, _ := netip.ParseAddr(host)
	serverPort := cmp.Or(server.Port(), defaultPorts[server.Scheme])
	for entry := range strings.SplitSeq(strings.ToLower(noProxy), ",") {
		entry = strings.TrimSpace(entry)
		if prefix, err := netip.ParsePrefix(entry); entry == "*" || err == nil && prefix.Contains(address) {
			return true
		}
		if name, port, err := net.SplitHostPort(entry); err == nil && port == serverPort {
			entry = name
		}
		if domain := strings.TrimLeft(entry, "*."); domain != "" && (host == domain || strings.HasSuffix(host, "."+domain)) {
			return true
		}
	}
	return false
}

func (p ProxyHeaders) header(task *ansible.Task) http.Header {
	for _, pair := range []string{p.ProxyBasicAuth, p.BasicAuth} {
		_, password, _ := strings.Cut(pair, ":")
		task.Conceal(password)
	}
	header := http.Header{}
	if p.BasicAuth != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(p.BasicAuth)))
	}
	if p.UserAgent != "" {
		header.Set("User-Agent", p.UserAgent)
	}
	return header
}
