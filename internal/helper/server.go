package helper

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"kubego/module_utils/ansible"
)

const (
	listenerDescriptor = 3
	// checkPeriod is how soon the helper notices the end of its run.
	checkPeriod = 50 * time.Millisecond
	// drainLimit lets the tasks of a killed playbook get the answers to their last requests.
	drainLimit = time.Second
)

// Command is the helper's entry in a binary's table.
var Command = ansible.Command{Name: "helper", Run: func([]string) int {
	r, ok := parseRun(os.Getenv(RunVariable))
	inherited := os.NewFile(listenerDescriptor, "socket")
	listener, err := net.FileListener(inherited)
	if !ok || err != nil {
		fmt.Fprintln(os.Stderr, "tasks start this command when they need it, and it has no other use")
		return 2
	}
	_ = inherited.Close() // the listener has a copy
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	s := newServer()
	go s.accept(listener)
	r.awaitEnd(ctx, listener.Addr().String())
	_ = listener.Close()
	s.drain()
	return 0
}}

// awaitEnd returns when the run has ended or the socket is no longer this helper's, and leaves no socket behind.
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
	_ = os.Remove(path)
	if folder := filepath.Dir(path); folder != filepath.Clean(r.folder) {
		_ = os.Remove(folder)
	}
}

type server struct {
	transports transports
	values     *values
	spares     *spares
	// busy is read-locked by each call that is being answered.
	busy sync.RWMutex
}

func newServer() *server { return &server{values: newValues(), spares: newSpares()} }

func (s *server) accept(listener net.Listener) {
	// With the listener closed, as after too many open files, tasks start a new helper and do not wait for this one.
	defer listener.Close()
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		go s.answer(newSocket(connection))
	}
}

func (s *server) answer(task *socket) {
	defer task.Close()
	s.busy.RLock()
	defer s.busy.RUnlock()
	var question call
	if task.send(struct{}{}) != nil || task.receive(&question) != nil {
		return
	}
	switch {
	case question.Forward != nil:
		s.forward(task, question.Forward)
	case question.Value != nil:
		s.values.answer(task, *question.Value)
	case question.Spare != nil:
		s.spares.answer(task, *question.Spare)
	default:
		s.spares.drop(question.DropSpares)
		_ = task.send(struct{}{})
	}
}

func (s *server) drain() {
	idle := make(chan struct{})
	go func() {
		s.busy.Lock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(drainLimit):
	}
}
