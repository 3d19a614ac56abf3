// Package connection is the Go side of the kubectl connection plugin. A request executes one command in a container,
// or copies one file. Command performs one request, and ServerCommand the many of a run.
package connection

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"kubego/module_utils/ansible"
)

// Command reads a request from its standard input, so that no secret is on a command line. Its
// standard output and error are the remote command's, and so its one argument is the number of a
// file descriptor for the outcome.
var Command = ansible.Command{Name: "connection", Run: serve}

func serve(args []string) int {
	descriptor, err := strconv.ParseUint(cmp.Or(args...), 10, 31)
	if err != nil || len(args) != 1 {
		fmt.Fprintln(os.Stderr, "this command serves the kubego.core.kubectl connection plugin, and has no other use")
		return 2
	}
	// The run's helper and server, which this may start, must not keep the file open.
	syscall.CloseOnExec(int(descriptor))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	task := ansible.NewTask(pluginName)
	result, failure := performAlone(ctx, task)
	if _, err := os.NewFile(uintptr(descriptor), "outcome").Write(task.Render(result, failure)); err != nil {
		return 1
	}
	return 0
}

func performAlone(ctx context.Context, task *ansible.Task) (outcome, error) {
	r, err := readRequest(task, os.Stdin)
	if err != nil {
		return outcome{}, err
	}
	// A reset comes from the run's own process, which has a terminal even where its tasks do not.
	if r.Action != "reset" {
		startServer(r.ServerKey)
	}
	return r.perform(ctx, task, output{stdout: os.Stdout, stderr: os.Stderr}, nil)
}
