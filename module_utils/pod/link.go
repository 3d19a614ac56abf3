package pod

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
	// maxVerdictBytes is far more than any Status.
	maxVerdictBytes = 1 << 20

	pingPeriod   = 5 * time.Second
	silenceLimit = time.Minute
)

var errCut = errors.New("the connection closed before the command's exit status arrived; the command may have run, and was not repeated")

// link is an upgraded connection that knows when it last made progress.
type link struct {
	io.ReadWriteCloser
	ctx  context.Context
	fail context.CancelCauseFunc

	started  time.Time
	progress atomic.Int64
	// backlog says that input may be waiting for the program, with our pings queued behind it.
	backlog atomic.Bool
}

// converse runs a protocol to its end. Nothing is written to the command's streams after it returns.
func converse(ctx context.Context, connection io.ReadWriteCloser, speak protocol, command Command) ([]byte, error) {
	l := &link{ReadWriteCloser: connection, started: time.Now()}
	l.ctx, l.fail = context.WithCancelCause(ctx)
	defer l.fail(nil)
	context.AfterFunc(l.ctx, func() { _ = connection.Close() })

	verdict, err := speak(l, command)
	switch {
	case l.ctx.Err() != nil:
		return nil, context.Cause(l.ctx)
	case json.Valid(verdict):
		return verdict, nil
	case err == nil || errors.Is(err, io.EOF):
		return nil, errCut
	}
	return nil, fmt.Errorf("%w: %w", errCut, err)
}

func (l *link) Read(data []byte) (int, error) {
	defer l.advance()
	return l.ReadWriteCloser.Read(data)
}

func (l *link) advance() { l.progress.Store(int64(time.Since(l.started))) }

// keepAlive pings until the link ends, and ends one that gets no answer. It pings only in silence:
// a server that closes with a ping unread resets the connection, which can lose output on its way.
func (l *link) keepAlive(ping func()) {
	ticker := time.NewTicker(pingPeriod)
	defer ticker.Stop()
	var pinging atomic.Bool
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-ticker.C:
		}
		switch silence := time.Since(l.started) - time.Duration(l.progress.Load()); {
		case silence > silenceLimit && !l.backlog.Load():
			l.fail(fmt.Errorf("the connection stalled: no answer for %s; the command may have run, and was not repeated", silenceLimit))
		case silence > pingPeriod/2 && pinging.CompareAndSwap(false, true):
			go func() {
				defer pinging.Store(false)
				ping()
			}()
		}
	}
}

// feed sends the command's input. A failure to send is no error: a program may end without reading it all.
func (l *link) feed(command Command, send func([]byte) error) {
	buffer := make([]byte, chunkBytes)
	for sent := 0; ; {
		n, err := command.Stdin.Read(buffer)
		sent += n
		l.backlog.Store(sent > chunkBytes && !command.own)
		if n > 0 && send(buffer[:n]) != nil || err != nil {
			return
		}
		l.advance()
	}
}

// output makes a failure to write the command's output the link's own.
type output struct {
	link *link
	to   io.Writer
}

func (o output) Write(data []byte) (int, error) {
	n, err := o.to.Write(data)
	if err != nil {
		o.link.fail(err)
	}
	return n, err
}
