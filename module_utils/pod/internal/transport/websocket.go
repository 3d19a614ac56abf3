package transport

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/gobwas/ws"

	"kubego/module_utils/kube"
)

const (
	webSocketV4 = "v4.channel.k8s.io"
	webSocketV5 = "v5.channel.k8s.io"
)

// A message's first byte is its channel.
const (
	stdinChannel  = 0
	stdoutChannel = 1
	stderrChannel = 2
	statusChannel = 3
	closeChannel  = 255
)

func webSocket(version string) upgrade {
	return upgrade{func(ctx context.Context, client *kube.Client, request kube.Request) (io.ReadWriteCloser, error) {
		return dialWebSocket(ctx, client, request, version)
	}, streamWebSocket, nil}
}

func webSocketHeader(version string) http.Header {
	return http.Header{
		"Upgrade":                {"websocket"},
		"Sec-Websocket-Version":  {"13"},
		"Sec-Websocket-Key":      {base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16]))},
		"Sec-Websocket-Protocol": {version},
	}
}

func dialWebSocket(ctx context.Context, client *kube.Client, request kube.Request, version string) (io.ReadWriteCloser, error) {
	connection, answer, err := client.Upgrade(ctx, request, webSocketHeader(version))
	if err == nil && answer.Get("Sec-Websocket-Protocol") != version {
		return nil, errors.Join(errors.New("the server opened a WebSocket without agreeing to "+version), connection.Close())
	}
	return connection, err
}

func streamWebSocket(c *conn, command Command) ([]byte, error) {
	socket := newWebSocketStream(c)
	send := socket.send
	go c.keepAlive(func() { _ = send(ws.OpPing, nil) })
	if command.Stdin != nil {
		go func() {
			message := make([]byte, 0, 1+chunkBytes)
			c.sendStdin(command, func(data []byte) error { return send(ws.OpBinary, append(append(message, stdinChannel), data...)) })
			_ = send(ws.OpBinary, []byte{closeChannel, stdinChannel})
		}()
	}

	status := &Capture{Name: "the exit status", Limit: maxStatusBytes}
	channels := map[byte]io.Writer{stdoutChannel: output{c, command.Stdout}, stderrChannel: output{c, command.Stderr}, statusChannel: status}
	buffer := make([]byte, chunkBytes)
	// The status follows all output.
	for !json.Valid([]byte(status.String())) {
		err := socket.nextMessage()
		if err == nil {
			err = deliver(socket.reader, channels, buffer)
		}
		if err != nil {
			return nil, err
		}
	}
	return []byte(status.String()), nil
}

// deliver copies one message to its channel.
func deliver(message io.Reader, channels map[byte]io.Writer, buffer []byte) error {
	var to io.Writer
	for {
		n, err := message.Read(buffer)
		data := buffer[:n]
		if to == nil && n > 0 {
			to, data = channels[data[0]], data[1:]
			if to == nil {
				to = io.Discard
			}
		}
		if len(data) > 0 {
			if _, err := to.Write(data); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
