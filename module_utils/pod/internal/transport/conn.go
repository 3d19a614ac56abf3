package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	// chunkBytes is the most input in one message, and less than a pipe holds.
	chunkBytes = 32 << 10
	// maxStatusBytes is far more than any Status.
	maxStatusBytes = 1 << 20

	pingPeriod   = 5 * time.Second
	silenceLimit = time.Minute
)

var errNoStatus = errors.New("the connection closed before the command's exit status arrived; the command may have run, and was not repeated")

// conn is an upgraded connection that knows when it last made progress.
type conn struct {
	io.ReadWriteCloser
	ctx  context.Context
	fail context.CancelCauseFunc

	started  time.Time
	progress atomic.Int64
	// backlog says that input may be waiting for the program, with our pings queued behind it.
	backlog atomic.Bool
}

// newConn closes the connection when ctx ends or fail is called, which the caller must do in the end.
func newConn(ctx context.Context, connection io.ReadWriteCloser) *conn {
	c := &conn{ReadWriteCloser: connection, started: time.Now()}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	context.AfterFunc(c.ctx, func() { _ = connection.Close() })
	return c
}

// runProtocol runs a protocol to its end. Nothing is written to the command's streams after it returns.
func runProtocol(ctx context.Context, connection io.ReadWriteCloser, stream protocol, command Command) ([]byte, error) {
	c := newConn(ctx, connection)
	defer c.fail(nil)
	status, err := stream(c, command)
	switch {
	case c.ctx.Err() != nil:
		return nil, context.Cause(c.ctx)
	case json.Valid(status):
		return status, nil
	case err == nil || errors.Is(err, io.EOF):
		return nil, errNoStatus
	}
	return nil, fmt.Errorf("%w: %w", errNoStatus, err)
}

func (c *conn) Read(data []byte) (int, error) {
	defer c.markProgress()
	return c.ReadWriteCloser.Read(data)
}

func (c *conn) markProgress() { c.progress.Store(int64(time.Since(c.started))) }

// keepAlive pings until the connection ends, and ends one that gets no answer. It pings only in silence:
// a server that closes with a ping unread resets the connection, which can lose output on its way.
func (c *conn) keepAlive(ping func()) {
	ticker := time.NewTicker(pingPeriod)
	defer ticker.Stop()
	var pinging atomic.Bool
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
		}
		switch silence := time.Since(c.started) - time.Duration(c.progress.Load()); {
		case silence > silenceLimit && !c.backlog.Load():
			c.fail(fmt.Errorf("the connection stalled: no answer for %s; the command may have run, and was not repeated", silenceLimit))
		case silence > pingPeriod/2 && !pinging.Load():
			pinging.Store(true)
			go func() {
				defer pinging.Store(false)
				ping()
			}()
		}
	}
}

// sendStdin sends the command's input. A failure to send is no error: a program may end without reading it all.
func (c *conn) sendStdin(command Command, send func([]byte) error) {
	buffer := make([]byte, chunkBytes)
	for sent := 0; ; {
		n, err := command.Stdin.Read(buffer)
		sent += n
		c.backlog.Store(sent > chunkBytes && !command.script)
		if n > 0 {
			err = errors.Join(err, send(buffer[:n]))
		}
		if err != nil {
			return
		}
		c.markProgress()
	}
}

// output ends the connection when the command's output cannot be written.
type output struct {
	conn *conn
	to   io.Writer
}

func (o output) Write(data []byte) (int, error) {
	n, err := o.to.Write(data)
	if err != nil {
		o.conn.fail(err)
	}
	return n, err
}
