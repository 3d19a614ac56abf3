package kube

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// handshakeLimit is how long a connection that was opened ahead has to show that it lives.
const handshakeLimit = 2 * time.Second

// openedAhead is how far one upgrade got on a connection from the helper.
type openedAhead struct {
	taken atomic.Bool
	// secured says that the TLS handshake is done, after which the request may have been sent.
	secured atomic.Bool
}

type openedAheadKey struct{}

// upgrade sends a request that may start a command, on a connection that nothing else has used. With a helper that may be a TCP
// connection opened ahead. The TLS handshake then proves that it lives, before any of the request is sent.
func (c *connector) upgrade(request *http.Request) (*http.Response, error) {
	transport, err := c.http1()
	if err != nil {
		return nil, err
	}
	// net/http would repeat a GET that fails on a reused connection.
	utilnet.CloseIdleConnectionsFor(transport)
	if request.URL.Scheme == "https" {
		ahead := &openedAhead{}
		response, err := transport.RoundTrip(request.WithContext(ahead.allow(request.Context())))
		if err == nil || !ahead.taken.Load() || ahead.secured.Load() {
			return response, err
		}
	}
	return transport.RoundTrip(request)
}

func (a *openedAhead) allow(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(context.WithValue(ctx, openedAheadKey{}, a), &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		a.secured.Store(true)
		_ = got.Conn.SetDeadline(time.Time{})
	}})
}

func (r route) dialForUpgrade(ctx context.Context, network, address string) (net.Conn, error) {
	if ahead, allowed := ctx.Value(openedAheadKey{}).(*openedAhead); allowed {
		if connection := r.helper.TakeConnection(ctx, address); connection != nil {
			ahead.taken.Store(true)
			return connection, connection.SetDeadline(time.Now().Add(handshakeLimit))
		}
	}
	// These are client-go's settings.
	return (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext(ctx, network, address)
}
