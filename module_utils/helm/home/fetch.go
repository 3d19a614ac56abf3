package home

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/text"
)

const (
	maxDownloadBytes = 256 << 20
	downloadTimeout  = 2 * time.Minute
	maxRedirects     = 10
)

// Access is how to reach a repository or a registry.
type Access struct {
	Username, Password        string
	CAFile, CertFile, KeyFile string
	Insecure                  bool
	// PlainHTTP is for registries, whose addresses have no scheme to say so.
	PlainHTTP bool
	// PassCredentials sends the password to every host that a repository's index names.
	PassCredentials bool
}

func (a Access) transport() (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: a.Insecure}
	if a.CAFile != "" {
		authorities, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no PEM certificate", a.CAFile)
		}
	}
	if a.CertFile != "" || a.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate %q with the key %q: %w", a.CertFile, a.KeyFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	// Some servers label a .tgz as gzip-encoded, and unpacking it on the way would spoil it.
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true}, nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// IsURL tells an address from a path.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// Fetch downloads a URL, over HTTP or through the plugin that serves its scheme.
func (h *Home) Fetch(ctx context.Context, address string, access Access) ([]byte, error) {
	h.task.Secret(ansible.URLPasswords(address)...)
	h.task.Conceal(access.Password)
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	fetch := h.fetchByPlugin
	if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		fetch = fetchByHTTP
	}
	data, err := fetch(ctx, address, access)
	if err != nil {
		// A query may hold a signature or a token.
		shown, query, _ := strings.Cut(address, "?")
		h.task.Conceal(query)
		return nil, fmt.Errorf("failed to fetch %s: %w", shown, explain(err))
	}
	return data, nil
}

func explain(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("certificate verify failed: %w", err)
	}
	return err
}

func fetchByHTTP(ctx context.Context, address string, access Access) ([]byte, error) {
	transport, err := access.transport()
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Helm/3 kubego")
	if strings.HasSuffix(request.URL.Path, ".tgz") {
		request.Header.Set("Accept", "application/gzip,application/octet-stream")
	}
	if access.Username != "" {
		request.SetBasicAuth(access.Username, access.Password)
	}
	client := &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// Go would still send them to a subdomain, another port, or plain HTTP.
		if !sameOrigin(next.URL, request.URL) {
			next.Header.Del("Authorization")
		}
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	if response.ContentLength > maxDownloadBytes {
		return nil, text.TooLarge(maxDownloadBytes)
	}
	return text.ReadAll(response.Body, maxDownloadBytes)
}

func (h *Home) fetchByPlugin(ctx context.Context, address string, access Access) ([]byte, error) {
	scheme, _, _ := strings.Cut(address, "://")
	plugins, err := h.Plugins()
	if err != nil {
		return nil, err
	}
	for _, p := range plugins {
		for _, downloader := range p.metadata.Downloaders {
			words := strings.Fields(downloader.Command)
			if len(words) == 0 || !slices.Contains(downloader.Protocols, scheme) {
				continue
			}
			if err := h.exportFor(p); err != nil {
				return nil, err
			}
			env := []string{
				// Another plugin's download, beside this one, may have set these two anew.
				"HELM_PLUGIN_NAME=" + p.Name, "HELM_PLUGIN_DIR=" + p.folder,
				"HELM_PLUGIN_USERNAME=" + access.Username, "HELM_PLUGIN_PASSWORD=" + access.Password,
				"HELM_PLUGIN_PASS_CREDENTIALS_ALL=" + strconv.FormatBool(access.PassCredentials),
			}
			data, err := run(ctx, env, filepath.Join(p.folder, words[0]), append(words[1:], access.CertFile, access.KeyFile, access.CAFile, address)...)
			if err != nil {
				return nil, fmt.Errorf("plugin %q: %w", p.Name, err)
			}
			return data, nil
		}
	}
	return nil, fmt.Errorf("no plugin serves the scheme %q; install one with helm_plugin", scheme)
}
