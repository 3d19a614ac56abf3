package helper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"kubego/module_utils/atomicfile"
)

const (
	listenerDescriptor = 3
	// checkPeriod is how soon a process notices the end of its run.
	checkPeriod = 50 * time.Millisecond
	// drainLimit lets the tasks of a killed playbook get the answers to their last requests.
	drainLimit = time.Second
)

// findOrStart returns the path of the socket of that name. If no process listens there, start gets a new socket for one.
func (r run) findOrStart(name string, start func(socket *os.File) error) (path string, err error) {
	if r.ended() {
		return "", errors.New("the run has ended")
	}
	for _, path = range r.socketPaths(name) {
		if err = r.startAt(path, start); err == nil {
			break
		}
	}
	return path, err
}

// startAt calls start unless a process listens at path. The task makes the socket and hands it over, so calls
// queue while the process starts, and of many tasks at once only the first finds none.
func (r run) startAt(path string, start func(socket *os.File) error) error {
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
	_ = os.Remove(path) // left by a process that was killed
	socket, err := listen(path)
	if err == nil {
		defer socket.Close()
		err = start(socket)
	}
	if err != nil {
		r.removeSocket(path)
	}
	return err
}

func listen(path string) (*os.File, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, err
	}
	return listener.File()
}

func (r run) removeSocket(path string) {
	_ = os.Remove(path)
	if folder := filepath.Dir(path); folder != filepath.Clean(r.folder) {
		_ = os.Remove(folder)
	}
}

// spawn runs this same binary. It gets a session of its own and none of the task's streams, because
// Ansible and CI jobs wait until those are closed. Its input, if it has any, is a pipe that ends here.
func spawn(command *exec.Cmd, input []byte) (err error) {
	if command.Path, err = os.Executable(); err != nil {
		return err
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var pipe io.WriteCloser
	if input != nil {
		if pipe, err = command.StdinPipe(); err != nil {
			return err
		}
	}
	if err := command.Start(); err != nil {
		return err
	}
	if pipe != nil {
		_, err = pipe.Write(input)
		err = errors.Join(err, pipe.Close())
	}
	return errors.Join(err, command.Process.Release())
}

func refuseCommand() int {
	fmt.Fprintln(os.Stderr, "tasks start this command when they need it, and it has no other use")
	return 2
}

// serve is the life of a spawned process. It calls start with the inherited socket, and finish when the run has ended,
// or after a signal or a call of stop.
func (r run) serve(start func(listener net.Listener, stop func()) (finish func(), err error)) int {
	inherited := os.NewFile(listenerDescriptor, "socket")
	listener, err := net.FileListener(inherited)
	if err != nil {
		return refuseCommand()
	}
	_ = inherited.Close() // the listener has a copy
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	finish, err := start(listener, stop)
	if err != nil {
		r.removeSocket(listener.Addr().String())
		return 1
	}
	r.awaitEnd(ctx, listener.Addr().String())
	_ = listener.Close()
	finish()
	return 0
}

// awaitEnd returns when the run has ended or the socket is no longer this process's, and leaves no socket behind.
func (r run) awaitEnd(ctx context.Context, path string) {
	own, _ := os.Stat(path)
	for {
		current, _ := os.Stat(path)
		if !os.SameFile(own, current) {
			return
		}
		if ctx.Err() != nil || r.ended() {
			break
		}
		time.Sleep(checkPeriod)
	}
	r.removeSocket(path)
}

func accept(listener net.Listener, answer func(*socket)) {
	// With the listener closed, as after too many open files, tasks start a new process and do not wait for this one.
	defer listener.Close()
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		go answer(newSocket(connection))
	}
}

// awaitBriefly gives wait up to drainLimit.
func awaitBriefly(wait func()) {
	done := make(chan struct{})
	go func() {
		wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(drainLimit):
	}
}
