package transport

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
)

// webSocketStream is a WebSocket's binary messages as one stream of bytes.
type webSocketStream struct {
	io.Closer
	reader    *wsutil.Reader
	inMessage bool

	sending  sync.Mutex
	outgoing *bufio.Writer
}

func newWebSocketStream(connection io.ReadWriteCloser) *webSocketStream {
	s := &webSocketStream{Closer: connection, outgoing: bufio.NewWriterSize(connection, 2*chunkBytes)}
	s.reader = &wsutil.Reader{Source: bufio.NewReaderSize(connection, 2*chunkBytes), State: ws.StateClientSide, OnIntermediate: s.control}
	return s
}

// send masks the payload in place.
func (s *webSocketStream) send(kind ws.OpCode, payload []byte) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	return errors.Join(ws.WriteFrame(s.outgoing, ws.MaskFrameInPlace(ws.NewFrame(kind, true, payload))), s.outgoing.Flush())
}

func (s *webSocketStream) control(header ws.Header, body io.Reader) error {
	payload, err := io.ReadAll(body)
	switch header.OpCode {
	case ws.OpClose:
		return io.EOF
	case ws.OpPing:
		// Input that is waiting to be sent must not hold up the output.
		go func() { _ = s.send(ws.OpPong, payload) }()
	}
	return err
}

// nextMessage answers control frames until reader is at the start of a message.
func (s *webSocketStream) nextMessage() error {
	for {
		header, err := s.reader.NextFrame()
		if err != nil || !header.OpCode.IsControl() {
			return err
		}
		if err := s.control(header, s.reader); err != nil {
			return err
		}
	}
}

func (s *webSocketStream) Read(data []byte) (int, error) {
	if !s.inMessage {
		if err := s.nextMessage(); err != nil {
			return 0, err
		}
	}
	n, err := s.reader.Read(data)
	s.inMessage = !errors.Is(err, io.EOF)
	if !s.inMessage {
		return n, nil
	}
	return n, err
}

func (s *webSocketStream) Write(data []byte) (int, error) {
	if err := s.send(ws.OpBinary, append([]byte(nil), data...)); err != nil {
		return 0, err
	}
	return len(data), nil
}
