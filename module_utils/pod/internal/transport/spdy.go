package transport

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/moby/spdystream"

	"kubego/module_utils/kube"
)

func dialSPDY(ctx context.Context, client *kube.Client, request kube.Request) (io.ReadWriteCloser, error) {
	return upgradeToSPDY(ctx, client, request, "v4.channel.k8s.io")
}

func upgradeToSPDY(ctx context.Context, client *kube.Client, request kube.Request, version string) (io.ReadWriteCloser, error) {
	request.Method = http.MethodPost
	connection, _, err := client.Upgrade(ctx, request, http.Header{"Upgrade": {"SPDY/3.1"}, "X-Stream-Protocol-Version": {version}})
	return connection, err
}

// netConn is a conn as the net.Conn that spdystream asks for, of which it uses no other method.
type netConn struct {
	net.Conn
	conn *conn
}

func (n netConn) Read(data []byte) (int, error)  { return n.conn.Read(data) }
func (n netConn) Write(data []byte) (int, error) { return n.conn.Write(data) }
func (n netConn) Close() error                   { return n.conn.Close() }

func streamSPDY(c *conn, command Command) ([]byte, error) {
	session, err := spdystream.NewConnection(netConn{conn: c}, false)
	if err != nil {
		return nil, err
	}
	kinds := []string{"error", "stdout", "stderr"}
	if command.Stdin != nil {
		kinds = append(kinds, "stdin")
	}
	streams := map[string]*spdystream.Stream{}
	for _, kind := range kinds {
		if streams[kind], err = session.CreateStream(http.Header{"Streamtype": {kind}}, nil, false); err != nil {
			return nil, err
		}
	}
	// Serving ends the streams that exist when the connection closes, so it starts after the last.
	go session.Serve(spdystream.NoOpStreamHandler)
	go c.keepAlive(func() { _, _ = session.Ping() })
	if stdin := streams["stdin"]; stdin != nil {
		go func() {
			c.sendStdin(command, func(data []byte) error { return stdin.WriteData(data, false) })
			_ = stdin.Close()
		}()
	}

	status := &Capture{Name: "the exit status", Limit: maxStatusBytes}
	var copies sync.WaitGroup
	for kind, to := range map[string]io.Writer{"error": status, "stdout": command.Stdout, "stderr": command.Stderr} {
		copies.Go(func() {
			_, _ = io.Copy(output{c, to}, streams[kind])
			// A stream that is left unread would block the others.
			_, _ = io.Copy(io.Discard, streams[kind])
		})
	}
	copies.Wait()
	return []byte(status.String()), nil
}
