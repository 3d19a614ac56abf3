package helper

import (
	"context"
	"errors"
	"io"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// spareLifetime is below the minute after which load balancers drop an idle connection.
	spareLifetime = 30 * time.Second
	// holdLimit is how long a spare's request waits for the next use of its target.
	holdLimit = 500 * time.Millisecond
)

// spare is one stream. Its context ends when it cannot be opened, expires, or is closed by either end.
//
// It connects at once, but holds its request until the target's next use. containerd can be late to report a command's exit
// while it starts another process, so that start is best placed just behind a command, whatever the distance to the cluster.
type spare struct {
	ctx    context.Context
	close  context.CancelFunc
	expiry *time.Timer

	connected atomic.Bool
	// release lets the request go, and ends held.
	release context.CancelFunc
	held    context.Context

	// opened is closed once the fields below are set.
	opened chan struct{}
	answer response
	stream io.ReadWriteCloser
	// received holds what the server has sent. Reading ahead is how a stream's end is noticed while it waits.
	received chan []byte
}

func openSpare(r *request, onRefusal func()) *spare {
	one := &spare{opened: make(chan struct{}), received: make(chan []byte, 32)}
	one.ctx, one.close = context.WithCancel(context.Background())
	one.held, one.release = context.WithTimeout(one.ctx, holdLimit)
	one.expiry = time.AfterFunc(spareLifetime, one.close)
	go func() {
		defer one.close()
		if err := one.open(r); err != nil {
			onRefusal()
			return
		}
		close(one.opened)
		one.receive()
	}()
	return one
}

func (one *spare) open(r *request) error {
	// A transport of its own has no idle connection, on which net/http would repeat a request that fails.
	transport, err := r.Endpoint.newTransport()
	if err != nil {
		return err
	}
	defer transport.CloseIdleConnections()
	hold := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		one.connected.Store(true)
		<-one.held.Done()
	}}
	answer, err := r.send(httptrace.WithClientTrace(one.ctx, hold), transport)
	if err != nil {
		return err
	}
	context.AfterFunc(one.ctx, func() { _ = answer.Body.Close() })
	stream, switched := answer.Body.(io.ReadWriteCloser)
	if !switched {
		return errors.New(answer.Status)
	}
	one.answer, one.stream = response{StatusCode: answer.StatusCode, Status: answer.Status, Header: answer.Header}, stream
	return nil
}

func (one *spare) receive() {
	defer close(one.received)
	buffer := make([]byte, 64<<10)
	for {
		n, err := one.stream.Read(buffer)
		select {
		case one.received <- slices.Clone(buffer[:n]):
		case <-one.ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

// join copies both ways until either end closes. The task gets all that the server sent before it did.
func (one *spare) join(task *socket) {
	go func() {
		// A failure to write must not cut off the output that is still to be read.
		_, _ = io.Copy(one.stream, task.reader)
		_, _ = io.Copy(io.Discard, task.reader)
		one.close()
	}()
	for data := range one.received {
		if _, err := task.Write(data); err != nil {
			return
		}
	}
}
