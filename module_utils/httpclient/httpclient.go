// Package httpclient makes the HTTP client of a module that talks to a web API. The client repeats reads after a
// passing fault, keeps credentials out of the task's messages, and in check mode refuses to write.
package httpclient

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/retry"
)

const maxPEMBytes = 16 << 20

// Options is the options that a module embeds. They are named as those of ansible.builtin.uri are.
type Options struct {
	// Whether to verify the server's certificate.
	ValidateCerts *bool `opt:"validate_certs" default:"true"`
	// A PEM file with the certificates that the server's must chain to, in place of the system's.
	CAPath string `opt:"ca_path,path,vault"`
	// A PEM file with a client certificate, and with its key unless `client_key` is set.
	ClientCert string `opt:"client_cert,path,vault"`
	// A PEM file with the client certificate's key. Over a local connection it may be vaulted.
	ClientKey string `opt:"client_key,path,vault"`
	// The URL of an HTTP, HTTPS or SOCKS5 proxy. Without it, `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply.
	Proxy string `opt:"proxy"`
	// Whether to use a proxy at all.
	UseProxy *bool `opt:"use_proxy" default:"true"`
	// How long one request may take, with its retries and its answer's body: seconds, or a duration such as `2m`. 0 is no limit.
	Timeout time.Duration `opt:"timeout" default:"30"`
}

// New prepares a client. It sends no request.
func New(task *ansible.Task, o Options) (*http.Client, error) {
	config, err := o.tls(task)
	if err != nil {
		return nil, err
	}
	proxy, err := o.proxy()
	if err != nil {
		return nil, err
	}
	transport := func(config *tls.Config) http.RoundTripper {
		return retry.Reads{Next: &http.Transport{TLSClientConfig: config, Proxy: proxy, ForceAttemptHTTP2: true}}
	}
	anonymous := config.Clone()
	anonymous.Certificates = nil
	g := guard{task: task, next: transport(config), anonymous: transport(anonymous)}
	return &http.Client{Transport: g, CheckRedirect: g.checkRedirect, Timeout: o.Timeout}, nil
}

func isOff(option *bool) bool { return option != nil && !*option }

func (o Options) tls(task *ansible.Task) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: isOff(o.ValidateCerts)} //nolint:gosec // the user's choice
	if o.CAPath != "" {
		authorities, err := task.ReadFile(o.CAPath, maxPEMBytes)
		if err != nil {
			return nil, fmt.Errorf("cannot read ca_path: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("ca_path %s holds no certificate in PEM", o.CAPath)
		}
	}
	if o.ClientCert == "" {
		if o.ClientKey != "" {
			return nil, errors.New("missing parameter(s) required by 'client_key': client_cert")
		}
		return config, nil
	}
	certificate, err := task.ReadFile(o.ClientCert, maxPEMBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read client_cert: %w", err)
	}
	key := certificate
	if o.ClientKey != "" {
		if key, err = task.ReadFile(o.ClientKey, maxPEMBytes); err != nil {
			return nil, fmt.Errorf("cannot read client_key: %w", err)
		}
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("client_cert %s needs its unencrypted key, in the same file or in client_key: %w", o.ClientCert, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func (o Options) proxy() (func(*http.Request) (*url.URL, error), error) {
	if isOff(o.UseProxy) {
		return nil, nil
	}
	if o.Proxy == "" {
		return http.ProxyFromEnvironment, nil
	}
	proxy, err := url.Parse(o.Proxy)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("proxy must be an http, https or socks5 URL, with any special characters in its password percent-encoded")
	}
	return http.ProxyURL(proxy), nil
}
