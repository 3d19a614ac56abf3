package helper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"kubego/module_utils/ansible"
)

// withoutReuseVariable names the run, as runVariable does, to a task that may not use the helper.
const withoutReuseVariable = "KUBEGO_RUN_WITHOUT_REUSE"

const (
	daemonFileDescriptor = listenerDescriptor + 1
	// digestLength keeps a socket's path short.
	digestLength = 12
)

// ErrGone says that a daemon has ended.
var ErrGone = errors.New("its process has ended")

// Daemons are the processes, other than the helper, that tasks have started for the rest of their run. One ends as the
// helper does, or when a task stops it. Unlike the helper it has its task's environment and working directory.
type Daemons struct{ run run }

// DaemonsOfRun returns false for a task that is part of no run on this machine.
func DaemonsOfRun() (Daemons, bool) {
	r, ok := parseRun(os.Getenv(runVariable))
	if !ok {
		r, ok = parseRun(os.Getenv(withoutReuseVariable))
	}
	return Daemons{r}, ok
}

// Launch is what a new daemon is made from.
type Launch struct {
	// Command is the name of a DaemonCommand in this binary.
	Command string
	// Input reaches it as JSON through a pipe, and so may hold credentials.
	Input any
	// File is handed over, and closed here.
	File *os.File
}

// Start returns the daemon of that group and name, which are digests. It calls launch only if there is none.
func (d Daemons) Start(group, name string, launch func() (Launch, error)) (Daemon, error) {
	path, err := d.run.findOrStart(d.prefix(group)+name[:digestLength], func(socket *os.File) error {
		l, err := launch()
		if err != nil {
			return err
		}
		defer l.File.Close()
		input, err := json.Marshal(l.Input)
		if err != nil {
			return err
		}
		return spawn(&exec.Cmd{Args: []string{"kubego", l.Command}, ExtraFiles: []*os.File{socket, l.File}}, input)
	})
	return Daemon{path}, err
}

func (d Daemons) prefix(group string) string {
	return Digest(protocolVersion, os.Geteuid(), d.run.pid, d.run.folder, group)[:digestLength] + "-"
}

// In returns the daemons of a group. One that was killed may be among them.
func (d Daemons) In(group string) (found []Daemon) {
	pattern := d.prefix(group) + "*"
	entries, _ := os.ReadDir(d.run.folder) // under become it is another user's
	var paths []string
	for _, entry := range entries {
		if matches, _ := filepath.Match(pattern, entry.Name()); matches {
			paths = append(paths, filepath.Join(d.run.folder, entry.Name()))
		}
	}
	outside, _ := filepath.Glob(socketOutsideRun(pattern))
	for _, path := range append(paths, outside...) {
		if checkPrivate(filepath.Dir(path)) == nil {
			found = append(found, Daemon{path})
		}
	}
	return found
}

// Daemon is a task's way to one daemon.
type Daemon struct{ socketPath string }

type daemonCall struct{ Stop bool }

// Status reads the daemon's Status.
func (d Daemon) Status(ctx context.Context, status any) error {
	return d.ask(ctx, daemonCall{}, status)
}

// Stop reads its last Status, once it has closed what it served.
func (d Daemon) Stop(ctx context.Context, status any) error {
	return d.ask(ctx, daemonCall{Stop: true}, status)
}

func (d Daemon) ask(ctx context.Context, question daemonCall, answer any) error {
	connection, err := net.Dial("unix", d.socketPath)
	if err == nil {
		defer connection.Close()
		defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
		s := newSocket(connection)
		if err = s.send(question); err == nil {
			err = s.receive(answer)
		}
	}
	for _, gone := range []error{io.EOF, os.ErrNotExist, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, gone) {
			return ErrGone
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Service is the work of a daemon.
type Service interface {
	// Status is sent to a task as JSON.
	Status() any
	// Close returns when the work has stopped.
	Close()
}

// DaemonCommand makes a daemon's entry in a binary's table. Start gets the Input and File of its Launch.
func DaemonCommand[I any](name string, start func(input I, file *os.File) (Service, error)) ansible.Command {
	return ansible.Command{Name: name, Run: func([]string) int {
		daemons, ok := DaemonsOfRun()
		if !ok {
			return refuseCommand()
		}
		return daemons.run.serve(func(listener net.Listener, stop func()) (finish func(), err error) {
			var input I
			if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
				return nil, fmt.Errorf("cannot read the input: %w", err)
			}
			service, err := start(input, os.NewFile(daemonFileDescriptor, name))
			if err != nil {
				return nil, err
			}
			d := &daemonServer{service: service, stop: stop, closed: make(chan struct{})}
			go accept(listener, d.answer)
			return d.finish, nil
		})
	}}
}

type daemonServer struct {
	service Service
	stop    func()
	closed  chan struct{}
	// busy is read-locked by each call that is being answered.
	busy sync.RWMutex
}

func (d *daemonServer) answer(task *socket) {
	defer task.Close()
	d.busy.RLock()
	defer d.busy.RUnlock()
	var question daemonCall
	if task.receive(&question) != nil {
		return
	}
	if question.Stop {
		d.stop()
		<-d.closed
	}
	_ = task.send(d.service.Status())
}

func (d *daemonServer) finish() {
	awaitBriefly(d.service.Close)
	close(d.closed)
	awaitBriefly(d.busy.Lock)
}
