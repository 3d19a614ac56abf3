package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/moby/spdystream"

	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

const (
	portForwardProtocol = "portforward.k8s.io"
	// reasonWait is how long the reason for a failure may come after the end of the data.
	reasonWait     = time.Second
	maxReasonBytes = 4 << 10
)

// Tunnel leads to a pod, for one TCP connection. Connections that shared one would wait for each other's
// readers, and runtimes close all of it when one fails.
type Tunnel struct{ connection io.ReadWriteCloser }

// OpenTunnel reaches the pod's node. The pod sees nothing before Carry, so a fault is retried.
func OpenTunnel(ctx context.Context, client *kube.Client, pod kube.Ref) (Tunnel, error) {
	path, err := pod.Sub("portforward").Path()
	if err != nil {
		return Tunnel{}, err
	}
	for attempt := 0; ; attempt++ {
		connection, err := dialPortForward(ctx, client, kube.Request{Path: path})
		if !kube.IsTransient(err) || attempt == retry.MaxFaults || retry.Sleep(ctx, retry.Backoff(attempt)) != nil {
			return Tunnel{connection}, err
		}
	}
}

// dialPortForward asks for SPDY, which every version of Kubernetes has. If that is declined, it asks for SPDY
// inside a WebSocket, which is served from 1.31 on.
func dialPortForward(ctx context.Context, client *kube.Client, request kube.Request) (io.ReadWriteCloser, error) {
	connection, declined := upgradeToSPDY(ctx, client, request, portForwardProtocol)
	if code := kube.StatusCode(declined); !slices.Contains(fallbackStatuses, code) && code != http.StatusBadGateway {
		return connection, declined
	}
	connection, err := dialWebSocket(ctx, client, request, "SPDY/3.1+"+portForwardProtocol)
	if err == nil {
		return newWebSocketStream(connection), nil
	}
	if kube.StatusCode(err) == http.StatusForbidden && kube.StatusCode(declined) != http.StatusForbidden {
		return nil, err
	}
	return nil, declined
}

// Close gives up a tunnel that is not to carry anything.
func (t Tunnel) Close() error { return t.connection.Close() }

// Carry joins a connection to a port of the pod, until the pod's side or ctx ends. It closes the tunnel.
func (t Tunnel) Carry(ctx context.Context, local *net.TCPConn, port int32) error {
	c := newConn(ctx, t.connection)
	defer c.fail(nil)
	// Either side may stop reading for as long as it likes, and a ping's answer then waits too.
	c.backlog.Store(true)
	session, err := spdystream.NewConnection(netConn{conn: c}, false)
	if err != nil {
		return err
	}
	open := func(kind string) (*spdystream.Stream, error) {
		return session.CreateStream(http.Header{"Streamtype": {kind}, "Port": {strconv.Itoa(int(port))}, "Requestid": {"0"}}, nil, false)
	}
	reasons, err := open("error")
	if err != nil {
		return err
	}
	data, err := open("data")
	if err != nil {
		return err
	}
	defer func() {
		// Serving ends only when no stream holds it up with data that is unread.
		_ = errors.Join(t.connection.Close(), data.Reset(), reasons.Reset())
	}()
	go session.Serve(spdystream.NoOpStreamHandler)
	go c.keepAlive(func() { _, _ = session.Ping() })
	reason := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(reasons, maxReasonBytes))
		reason <- text
	}()
	go func() {
		if _, err := io.Copy(data, localReader{local, c}); err == nil {
			_ = data.Close()
		}
	}()
	if _, err := io.Copy(local, data); err != nil || c.ctx.Err() != nil {
		return nil //nolint:nilerr // the local side hung up, which is no fault of the tunnel
	}
	_ = local.CloseWrite()
	select {
	case text := <-reason:
		if len(text) > 0 {
			return errors.New(string(text))
		}
	case <-time.After(reasonWait):
	}
	return nil
}

// localReader ends the tunnel when the local connection is reset.
type localReader struct {
	from io.Reader
	conn *conn
}

func (r localReader) Read(data []byte) (int, error) {
	n, err := r.from.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		r.conn.fail(err)
	}
	return n, err
}
