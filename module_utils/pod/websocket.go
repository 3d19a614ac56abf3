package pod

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"kubego/module_utils/kube"
)

// A message's first byte is its channel.
const (
	stdinChannel   = 0
	stdoutChannel  = 1
	stderrChannel  = 2
	verdictChannel = 3
	closeChannel   = 255
)

func webSocket(version string) way {
	return way{func(ctx context.Context, client *kube.Client, request kube.Request) (io.ReadWriteCloser, error) {
		return dialWebSocket(ctx, client, request, version)
	}, speakWebSocket, nil}
}

func dialWebSocket(ctx context.Context, client *kube.Client, request kube.Request, version string) (io.ReadWriteCloser, error) {
	connection, answer, err := client.Upgrade(ctx, request, http.Header{
		"Upgrade":                {"websocket"},
		"Sec-Websocket-Version":  {"13"},
		"Sec-Websocket-Key":      {base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16]))},
		"Sec-Websocket-Protocol": {version},
	})
	if err == nil && answer.Get("Sec-Websocket-Protocol") != version {
		return nil, errors.Join(errors.New("the server opened a WebSocket without agreeing to "+version), connection.Close())
	}
	return connection, err
}

func speakWebSocket(l *link, command Command) ([]byte, error) {
	var sending sync.Mutex
	outgoing := bufio.NewWriterSize(l, 2*chunkBytes)
	send := func(kind ws.OpCode, payload []byte) error {
		sending.Lock()
		defer sending.Unlock()
		return errors.Join(ws.WriteFrame(outgoing, ws.MaskFrameInPlace(ws.NewFrame(kind, true, payload))), outgoing.Flush())
	}
	go l.keepAlive(func() { _ = send(ws.OpPing, nil) })
	if command.Stdin != nil {
		go func() {
			message := make([]byte, 0, 1+chunkBytes)
			l.feed(command, func(data []byte) error { return send(ws.OpBinary, append(append(message, stdinChannel), data...)) })
			_ = send(ws.OpBinary, []byte{closeChannel, stdinChannel})
		}()
	}

	control := func(header ws.Header, body io.Reader) error {
		payload, err := io.ReadAll(body)
		switch header.OpCode {
		case ws.OpClose:
			return io.EOF
		case ws.OpPing:
			// Input that is waiting to be sent must not hold up the output.
			go func() { _ = send(ws.OpPong, payload) }()
		}
		return err
	}
	reader := &wsutil.Reader{Source: bufio.NewReaderSize(l, 2*chunkBytes), State: ws.StateClientSide, OnIntermediate: control}
	verdict := &Capture{Name: "the exit status", Limit: maxVerdictBytes}
	channels := map[byte]io.Writer{stdoutChannel: output{l, command.Stdout}, stderrChannel: output{l, command.Stderr}, verdictChannel: verdict}
	buffer := make([]byte, chunkBytes)
	// The verdict follows all output.
	for !json.Valid([]byte(verdict.String())) {
		header, err := reader.NextFrame()
		if err == nil && header.OpCode.IsControl() {
			err = control(header, reader)
		} else if err == nil {
			err = deliver(reader, channels, buffer)
		}
		if err != nil {
			return nil, err
		}
	}
	return []byte(verdict.String()), nil
}

// deliver copies one message to its channel.
func deliver(message io.Reader, channels map[byte]io.Writer, buffer []byte) error {
	var to io.Writer
	for {
		n, err := message.Read(buffer)
		data := buffer[:n]
		if to == nil && n > 0 {
			if to, data = channels[data[0]], data[1:]; to == nil {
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
