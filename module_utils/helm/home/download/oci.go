package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/registry"
	"oras.land/oras-go/v2/registry/remote/auth"

	"kubego/module_utils/internal/redirect"
)

// OCIPrefix starts the address of a chart in a registry.
const OCIPrefix = "oci://"

// registryTransport brings the task's context to a library that takes none.
type registryTransport struct {
	ctx    context.Context
	client Client
	next   http.RoundTripper
	access Access
	// tagPages counts the requests since the latest list of tags began.
	tagPages *atomic.Int32
}

// maxTagPages ends a list of tags in which every page links to another, which the SDK would follow for good.
const maxTagPages = 1000

func (t registryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.HasSuffix(request.URL.Path, "/tags/list") {
		if request.URL.RawQuery == "" {
			t.tagPages.Store(0)
		}
		if t.tagPages.Add(1) > maxTagPages {
			return nil, fmt.Errorf("the registry's list of tags does not end after %d pages; name an exact version", maxTagPages)
		}
	}
	ctx, cancel := t.client.WithTimeLimit(t.ctx)
	defer cancel()
	request = request.Clone(ctx)
	response, err := t.next.RoundTrip(request)
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && string(header.RecordHeader[:]) == "HTTP/" {
		// Helm 3 falls back for any host, which lets whoever is in between read the password.
		if host := request.URL.Hostname(); !t.access.Insecure && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return nil, errors.New("the registry speaks plain HTTP; set plain_http to allow that")
		}
		request.URL.Scheme = "http"
		response, err = t.next.RoundTrip(request)
	}
	return response, err
}

// RegistryHTTP returns an HTTP client for a registry.
func (c Client) RegistryHTTP(ctx context.Context, access Access) (*http.Client, error) {
	transport, err := c.transport(access, MaxBytes)
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: registryTransport{ctx, c, transport, access, &atomic.Int32{}}, CheckRedirect: redirect.KeepMethod}, nil
}

// RegistryClient returns the SDK's client for a registry. Without a login in access, it uses the stored ones.
func (c Client) RegistryClient(ctx context.Context, access Access) (*registry.Client, error) {
	client, err := c.RegistryHTTP(ctx, access)
	if err != nil {
		return nil, err
	}
	options := []registry.ClientOption{
		registry.ClientOptHTTPClient(client), registry.ClientOptEnableCache(true),
		registry.ClientOptCredentialsFile(c.RegistryConfig), registry.ClientOptBasicAuth(access.Username, access.Password),
	}
	if c.Logins != nil && access.Username == "" {
		options = append(options, registry.ClientOptAuthorizer(auth.Client{Client: client, Cache: auth.NewCache(), Credential: c.Logins}))
	}
	if access.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}

// Pull gets a chart from a registry, and with provenance its signature too.
func (c Client) Pull(ctx context.Context, address *url.URL, version string, access Access, provenance bool) (archive *Archive, err error) {
	ref := address.String()
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot pull %s: %w", ref, Explain(err))
		}
	}()
	ctx, cancel := c.WithTimeLimit(ctx)
	defer cancel()
	client, err := c.RegistryClient(ctx, access)
	if err != nil {
		return nil, err
	}
	if address, err = client.ValidateReference(ref, version, address); err != nil {
		return nil, err
	}
	pulled, err := client.Pull(strings.TrimPrefix(address.String(), OCIPrefix), registry.PullOptWithProv(provenance))
	if err != nil {
		return nil, err
	}
	metadata := pulled.Chart.Meta
	if err := metadata.Validate(); err != nil {
		return nil, err
	}
	return &Archive{Name: metadata.Name + "-" + metadata.Version + ".tgz", Data: pulled.Chart.Data, Provenance: pulled.Prov.Data}, nil
}
