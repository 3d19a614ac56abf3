package home

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/program"
	"kubego/module_utils/text"
)

const maxRedirects = 10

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

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// IsURL tells an address from a path.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// Read returns the bytes of a file or a URL.
func (h *Home) Read(ctx context.Context, location string, limit int64) ([]byte, error) {
	if IsURL(location) {
		return h.fetch(ctx, location, Access{}, limit)
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadAll(file, limit)
}

// Fetch downloads a URL, over HTTP or through the plugin that serves its scheme.
func (h *Home) Fetch(ctx context.Context, address string, access Access) ([]byte, error) {
	return h.fetch(ctx, address, access, maxDownloadBytes)
}

func (h *Home) fetch(ctx context.Context, address string, access Access, limit int64) ([]byte, error) {
	h.task.Secret(ansible.URLPasswords(address)...)
	h.task.Conceal(access.Password)
	ctx, cancel := h.forDownload(ctx)
	defer cancel()
	fetch := h.fetchByPlugin
	if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		fetch = h.fetchByHTTP
	}
	data, err := fetch(ctx, address, access, limit)
	if err != nil {
		_, query, _ := strings.Cut(address, "?")
		h.task.Conceal(query)
		return nil, fmt.Errorf("failed to fetch %s: %w", shown(address), explain(err))
	}
	return data, nil
}

// shown cuts off a query, which may hold a signature or a token.
func shown(address string) string {
	bare, _, _ := strings.Cut(address, "?")
	return bare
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

func (h *Home) fetchByHTTP(ctx context.Context, address string, access Access, limit int64) ([]byte, error) {
	transport, err := h.transport(access, limit)
	if err != nil {
		return nil, err
	}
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
		// Go would still send the password to a subdomain, another port or plain HTTP.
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
	return io.ReadAll(response.Body)
}

func (h *Home) fetchByPlugin(ctx context.Context, address string, access Access, limit int64) ([]byte, error) {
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
			args := slices.Concat(words[1:], []string{access.CertFile, access.KeyFile, access.CAFile, address})
			data, _, err := program.Call{Path: filepath.Join(p.folder, words[0]), Args: args, Env: env, MaxOutput: limit}.RunForCluster(ctx)
			if err != nil {
				return nil, fmt.Errorf("plugin %q: %w", p.Name, err)
			}
			return data, nil
		}
	}
	return nil, fmt.Errorf("no plugin serves the scheme %q; install one with helm_plugin", scheme)
}
