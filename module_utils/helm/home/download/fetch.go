// Package download gets files over HTTP, charts from OCI registries, and anything else through a plugin,
// all within limits of size and time. It writes nothing but temporary files.
package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/redirect"
	"kubego/module_utils/text"
)

// Client downloads for one task.
type Client struct {
	Task *ansible.Task
	// Timeout is the option download_timeout, or nil for its default.
	Timeout *float64
	// MaxSilence, unless 0, shortens Timeout for a download that the task can do without.
	MaxSilence time.Duration
	// RegistryConfig is the path of the file with the registries' logins.
	RegistryConfig string
	// Logins, unless nil, takes the place of that file.
	Logins auth.CredentialFunc
	// ByPlugin fetches an address that is not http or https.
	ByPlugin func(ctx context.Context, address string, access Access, limit int64) ([]byte, error)
}

// IsURL tells an address from a path.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// Read returns the bytes of a file or a URL.
func (c Client) Read(ctx context.Context, location string, limit int64) ([]byte, error) {
	if IsURL(location) {
		return c.fetch(ctx, location, Access{}, limit)
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadAll(file, limit)
}

// Fetch downloads a URL, over HTTP or through the plugin that serves its scheme.
func (c Client) Fetch(ctx context.Context, address string, access Access) ([]byte, error) {
	return c.fetch(ctx, address, access, MaxBytes)
}

func (c Client) fetch(ctx context.Context, address string, access Access, limit int64) ([]byte, error) {
	c.Task.Secret(ansible.URLPasswords(address)...)
	c.Task.Conceal(access.Password)
	ctx, cancel := c.WithTimeLimit(ctx)
	defer cancel()
	fetch := c.ByPlugin
	if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		fetch = c.fetchByHTTP
	}
	data, err := fetch(ctx, address, access, limit)
	if err != nil {
		_, query, _ := strings.Cut(address, "?")
		c.Task.Conceal(query)
		return nil, fmt.Errorf("failed to fetch %s: %w", WithoutQuery(address), Explain(err))
	}
	return data, nil
}

// WithoutQuery cuts off a query, which may hold a signature or a token.
func WithoutQuery(address string) string {
	bare, _, _ := strings.Cut(address, "?")
	return bare
}

// Explain drops the URL that net/http puts in an error, and names an untrusted certificate as playbooks expect.
func Explain(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("certificate verify failed: %w", err)
	}
	return err
}

func (c Client) fetchByHTTP(ctx context.Context, address string, access Access, limit int64) ([]byte, error) {
	transport, err := c.transport(access, limit)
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
		if len(via) > redirect.Max {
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
	return readBody(response)
}
