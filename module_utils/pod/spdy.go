package pod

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
	request.Method = http.MethodPost
	connection, _, err := client.Upgrade(ctx, request, http.Header{"Upgrade": {"SPDY/3.1"}, "X-Stream-Protocol-Version": {"v4.channel.k8s.io"}})
	return connection, err
}

// netLink is a link as the net.Conn that spdystream asks for, of which it uses no other method.
type netLink struct {
	net.Conn
	link *link
}

func (n netLink) Read(data []byte) (int, error)  { return n.link.Read(data) }
func (n netLink) Write(data []byte) (int, error) { return n.link.Write(data) }
func (n netLink) Close() error                   { return n.link.Close() }

func speakSPDY(l *link, command Command) ([]byte, error) {
	session, err := spdystream.NewConnection(netLink{link: l}, false)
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
	go l.keepAlive(func() { _, _ = session.Ping() })
	if stdin := streams["stdin"]; stdin != nil {
		go func() {
			l.feed(command, func(data []byte) error { return stdin.WriteData(data, false) })
			_ = stdin.Close()
		}()
	}

	verdict := &Capture{Name: "the exit status", Limit: maxVerdictBytes}
	var copies sync.WaitGroup
	for kind, to := range map[string]io.Writer{"error": verdict, "stdout": command.Stdout, "stderr": command.Stderr} {
		copies.Go(func() {
			_, _ = io.Copy(output{l, to}, streams[kind])
			// A stream that is left unread would block the others.
			_, _ = io.Copy(io.Discard, streams[kind])
		})
	}
	copies.Wait()
	return []byte(verdict.String()), nil
}
