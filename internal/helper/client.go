package helper

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"kubego/module_utils/atomicfile"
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
}

// FromEnvironment returns a client for the run that RunVariable names, or nil.
func FromEnvironment() *Client {
	r, ok := parseRun(os.Getenv(RunVariable))
	if !ok {
		return nil
	}
	return &Client{socketPath: sync.OnceValues(r.findOrStart)}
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

// findOrStart returns the path of a socket on which a helper listens.
func (r run) findOrStart() (path string, err error) {
	if r.ended() {
		return "", errors.New("the run has ended")
	}
	for _, path = range r.socketPaths() {
		if err = r.startAt(path); err == nil {
			break
		}
	}
	return path, err
}

// startAt starts a helper unless one listens at path. The task makes the socket and hands it over, so calls
// queue while the helper starts, and of many tasks at once only the first finds none.
func (r run) startAt(path string) error {
	folder := filepath.Dir(path)
	if folder != filepath.Clean(r.folder) {
		_ = os.Mkdir(folder, 0o700) // it may exist, and is checked next
	}
	if err := checkPrivate(folder); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	connection, err := net.Dial("unix", path)
	if err == nil {
		return connection.Close()
	} else if errors.Is(err, syscall.EAGAIN) {
		return nil // it listens, and its queue is full
	}
	_ = os.Remove(path) // left by a helper that was killed
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return err
	}
	defer listener.Close()
	err = errors.Join(os.Chmod(path, 0o600), r.spawn(listener))
	listener.SetUnlinkOnClose(err != nil)
	return err
}

// spawn runs this same binary as the helper. It gets a session of its own and none of the task's
// streams, because Ansible and CI jobs wait until those are closed.
func (r run) spawn(listener *net.UnixListener) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	command := &exec.Cmd{
		Path: binary, Args: []string{"kubego", Command.Name}, Env: r.environment(), Dir: "/",
		ExtraFiles: []*os.File{file}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := command.Start(); err != nil {
		return err
	}
	return command.Process.Release()
}
