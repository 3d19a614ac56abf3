package helper

import (
	"net"
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/transport"
)

// Endpoint is all that decides which connection a request may use. Two requests share one only if every field is equal.
type Endpoint struct {
	// Identity is a digest of the address, and of whatever else says who the user is.
	Identity string

	// CA, Cert and Key are PEM text, not paths: a file may change between tasks.
	CA, Cert, Key []byte
	ServerName    string
	Insecure      bool

	// Proxy is a URL, or empty for none.
	Proxy       string
	ProxyHeader http.Header

	HTTP1, DisableCompression bool
}

func (e *Endpoint) newTransport() (*http.Transport, error) {
	tls, err := transport.TLSConfigFor(&transport.Config{TLS: transport.TLSConfig{
		CAData: e.CA, CertData: e.Cert, KeyData: e.Key, ServerName: e.ServerName, Insecure: e.Insecure,
	}})
	if err != nil {
		return nil, err
	}
	made := &http.Transport{
		TLSClientConfig: tls, ProxyConnectHeader: e.ProxyHeader, DisableCompression: e.DisableCompression, Protocols: new(http.Protocols),
		// These three are client-go's, with which a task connects when it has no helper.
		DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext, TLSHandshakeTimeout: 10 * time.Second, MaxIdleConnsPerHost: 25,
		// Load balancers drop a connection that is idle for a minute, and a server's host may vanish between tasks. Neither tells the client.
		IdleConnTimeout: 45 * time.Second, HTTP2: &http.HTTP2Config{SendPingTimeout: 5 * time.Second, PingTimeout: 15 * time.Second},
	}
	made.Protocols.SetHTTP1(true)
	made.Protocols.SetHTTP2(!e.HTTP1)
	if e.Proxy != "" {
		proxy, err := url.Parse(e.Proxy)
		if err != nil {
			return nil, err
		}
		made.Proxy = http.ProxyURL(proxy)
	}
	return made, nil
}
