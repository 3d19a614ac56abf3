package kube

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"kubego/internal/helper"
)

// connector takes requests that have their credentials to the API server: through the run's helper,
// or else on a connection of its own.
type connector struct {
	route
	direct http.RoundTripper
	// http1 carries upgrades, which HTTP/2 does not have.
	http1    func() (http.RoundTripper, error)
	endpoint func() (*helper.Endpoint, error)
}

// route is what a connector is made from.
type route struct {
	// config holds the address and TLS settings, and no credential but a client certificate.
	config      *rest.Config
	proxy       *url.URL
	proxyHeader http.Header
	helper      *helper.Client
	identity    func() string
}

func (r route) connector() (*connector, error) {
	direct, err := r.transport(rest.CopyConfig(r.config))
	return &connector{
		route: r, direct: direct, endpoint: sync.OnceValues(r.describe),
		http1: sync.OnceValues(func() (http.RoundTripper, error) {
			config := rest.CopyConfig(r.config)
			config.NextProtos, config.Dial = []string{"http/1.1"}, r.dialForUpgrade
			return r.transport(config)
		}),
	}, err
}

func (r route) withCertificate(cert, key string) (*connector, error) {
	r.config = rest.CopyConfig(r.config)
	r.config.CertFile, r.config.KeyFile, r.config.CertData, r.config.KeyData = "", "", []byte(cert), []byte(key)
	return r.connector()
}

func (r route) transport(config *rest.Config) (http.RoundTripper, error) {
	config.Proxy = http.ProxyURL(r.proxy)
	transport, err := rest.TransportFor(config)
	setProxyHeader(transport, r.proxyHeader)
	return transport, err
}

// setProxyHeader gives the innermost transport the header of its CONNECT requests.
func setProxyHeader(transport http.RoundTripper, header http.Header) {
	switch transport := transport.(type) {
	case *http.Transport:
		transport.ProxyConnectHeader = header
	case utilnet.RoundTripperWrapper:
		setProxyHeader(transport.WrappedRoundTripper(), header)
	}
}

func (r route) describe() (*helper.Endpoint, error) {
	config := rest.CopyConfig(r.config)
	err := rest.LoadTLSFiles(config)
	endpoint := &helper.Endpoint{
		Identity: r.identity(), CA: config.CAData, Cert: config.CertData, Key: config.KeyData, ServerName: config.ServerName, Insecure: config.Insecure,
		ProxyHeader: r.proxyHeader, HTTP1: os.Getenv("DISABLE_HTTP2") != "", DisableCompression: config.DisableCompression,
	}
	if r.proxy != nil {
		endpoint.Proxy = r.proxy.String()
	}
	return endpoint, err
}

func (c *connector) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Upgrade") != "" {
		return c.upgrade(request)
	}
	if endpoint := c.sharedEndpoint(); endpoint != nil {
		response, err := c.helper.RoundTrip(endpoint, request)
		if !errors.Is(err, helper.ErrNotSent) {
			return response, err
		}
	}
	return c.direct.RoundTrip(request)
}

// sharedEndpoint returns nil if the helper is not to be used.
func (c *connector) sharedEndpoint() *helper.Endpoint {
	if c.helper == nil {
		return nil
	}
	endpoint, err := c.endpoint()
	if err != nil {
		return nil
	}
	return endpoint
}
