package helper

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"kubego/module_utils/ansible"
)

// PluginServer is a process that a Python plugin talks to itself, and so need not start the binary in every task. A run has at most
// one of each name, which ends as the helper does. It has the environment and working directory of the task that started it.
type PluginServer[I any] struct {
	// Name is that of its command, and of its socket in the run's folder.
	Name string
	// Answer serves one connection, and is called for many at once. Its context ends with the run.
	Answer func(ctx context.Context, input I, plugin io.ReadWriter)
}

// Start starts the server unless it is running. A run with reuse off gets none, nor does one whose folder cannot hold the socket.
func (p PluginServer[I]) Start(input I) {
	r, ok := parseRun(os.Getenv(RunVariable))
	path, usable := r.socketInRun(p.Name)
	if !ok || !usable || r.ended() {
		return
	}
	// The plugin works without it.
	_ = r.startAt(path, func(socket *os.File) error {
		data, err := json.Marshal(input)
		if err != nil {
			return err
		}
		return spawn(&exec.Cmd{Args: []string{"kubego", p.Name}, ExtraFiles: []*os.File{socket}}, data)
	})
}

// Command is the server's entry in a binary's table.
func (p PluginServer[I]) Command() ansible.Command {
	return ansible.Command{Name: p.Name, Run: func([]string) int {
		r, ok := parseRun(os.Getenv(RunVariable))
		if !ok {
			return refuseCommand()
		}
		return r.serve(func(listener net.Listener, _ func()) (finish func(), err error) { return p.serve(r, listener) })
	}}
}

func (p PluginServer[I]) serve(r run, listener net.Listener) (finish func(), err error) {
	var input I
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		return nil, fmt.Errorf("cannot read the input: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	// busy is read-locked by each connection that is being served.
	var busy sync.RWMutex
	go accept(listener, func(plugin *socket) {
		defer plugin.Close()
		busy.RLock()
		defer busy.RUnlock()
		p.Answer(ctx, input, plugin)
	})
	return func() {
		defer cancel()
		// A server that has lost its socket to a new one still owes the run its answers.
		for !r.ended() {
			if busy.TryLock() {
				return
			}
			time.Sleep(checkPeriod)
		}
		cancel()
		awaitBriefly(busy.Lock)
	}, nil
}
