package helper

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// greetingLimit is how long a task waits for a helper that is starting, or stuck, before it does without.
const greetingLimit = 5 * time.Second

// ErrNotSent says that the helper did not take a request to the server, so the caller may do so itself.
var ErrNotSent = errors.New("the helper did not send the request")

// Client is one task's way to the helper, which it starts if need be. A nil Client has none, and its
// methods do what they would if the helper could not be reached. It is safe for concurrent use.
type Client struct {
	socketPath func() (string, error)
	// failed keeps a task from waiting for a stuck helper more than once.
	failed atomic.Bool
	// began is no earlier than the start of the task.
	began time.Time
}

// FromEnvironment returns a client for the run that runVariable names, or nil.
func FromEnvironment() *Client {
	r, ok := parseRun(os.Getenv(runVariable))
	if !ok {
		return nil
	}
	return &Client{socketPath: sync.OnceValues(r.findOrStartHelper), began: time.Now()}
}

// ask sends a call. The socket closes when ctx ends, or when the caller calls release.
func (c *Client) ask(ctx context.Context, question call) (s *socket, release func(), err error) {
	if c == nil || c.failed.Load() {
		return nil, nil, ErrNotSent
	}
	connection, err := c.dial()
	if err != nil {
		c.failed.Store(true)
		return nil, nil, ErrNotSent
	}
	s = newSocket(connection)
	stop := context.AfterFunc(ctx, func() { _ = connection.Close() })
	release = func() { stop(); _ = connection.Close() }
	// The helper acts on a call only once it has the whole line. AfterFunc closes the socket
	// a moment late, in which a task that has been told to stop could still send one.
	if s.receiveWithin(greetingLimit, new(struct{})) != nil || ctx.Err() != nil || s.send(question) != nil {
		release()
		c.failed.CompareAndSwap(false, ctx.Err() == nil)
		return nil, nil, ErrNotSent
	}
	return s, release, nil
}

func (c *Client) dial() (net.Conn, error) {
	path, err := c.socketPath()
	if err != nil {
		return nil, err
	}
	return net.Dial("unix", path)
}

// findOrStartHelper returns the path of a socket on which a helper listens.
func (r run) findOrStartHelper() (string, error) {
	return r.findOrStart(Digest(protocolVersion, os.Geteuid(), r.environment())[:16], func(socket *os.File) error {
		return spawn(&exec.Cmd{Args: []string{"kubego", commandName}, Env: r.environment(), Dir: "/", ExtraFiles: []*os.File{socket}}, nil)
	})
}
