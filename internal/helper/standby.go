package helper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"time"

	"kubego/module_utils/program"
)

const (
	standbyName = "standby"
	// standbyVariable holds the key of a task that could have used a standby: a digest of its environment and working directory.
	standbyVariable = "KUBEGO_STANDBY"
)

// inheritedStreams keeps the collector from closing descriptors 0 and 1, whose numbers other files would then get.
var inheritedStreams []*os.File

// UseStandby is the first call in main of a binary that is slow to start. It starts a standby: another process of the binary,
// which initialises while this task works, and then waits to be the process of a later task. In a standby it returns once
// that task has come, with os.Args, os.Stdin and os.Stdout as if the launcher had started it. No process serves two tasks.
//
// The action plugin's side is plugins/plugin_utils/standby.py. A standby greets with a line that holds its key. It gets a line
// with a module's name, then the module's input, and answers with the module's output.
func UseStandby() {
	key := os.Getenv(standbyVariable)
	r, ok := parseRun(os.Getenv(RunVariable))
	if key == "" || !ok {
		return
	}
	if slices.Equal(os.Args[1:], []string{standbyName}) {
		if err := r.becomeTask(key); err != nil {
			os.Exit(1)
		}
	}
	// A standby has no terminal at which a credential plugin or git could ask.
	if path, usable := r.socketInRun(standbyName); usable && !program.HasTerminal() {
		// The next task works without it.
		_ = r.startAt(path, func(socket *os.File) error {
			return spawn(&exec.Cmd{Args: []string{"kubego", standbyName}, ExtraFiles: []*os.File{socket}}, nil)
		})
	}
	_ = os.Unsetenv(standbyVariable) // a credential is shared only by tasks with one environment
}

func (r run) becomeTask(key string) error {
	task, module, err := r.awaitTask(key)
	if err != nil {
		return err
	}
	defer task.Close()
	stream, err := task.File()
	if err != nil {
		return err
	}
	inheritedStreams = append(inheritedStreams, os.Stdin, os.Stdout)
	os.Args[1], os.Stdin, os.Stdout = module, stream, stream
	os.Args = append(os.Args, "-")
	return debug.SetCrashOutput(stream, debug.CrashOptions{})
}

// awaitTask closes the socket when it returns, so the other tasks in its queue start the binary themselves.
func (r run) awaitTask(key string) (task *net.UnixConn, module string, err error) {
	listener, err := inheritListener()
	if err != nil {
		return nil, "", err
	}
	defer listener.Close()
	for !r.ended() {
		_ = listener.SetDeadline(time.Now().Add(checkPeriod))
		task, err := listener.AcceptUnix()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			continue
		} else if err != nil {
			return nil, "", err
		}
		if module, err := greet(task, key); err == nil {
			return task, module, nil
		}
		// The caller has another key, has given up waiting, or only looked whether a standby is there.
		_ = task.Close()
	}
	r.removeSocket(listener.Addr().String())
	return nil, "", errors.New("the run has ended")
}

func greet(task *net.UnixConn, key string) (module string, err error) {
	if _, err := fmt.Fprintln(task, key); err != nil {
		return "", err
	}
	// Fscanln reads no further than the line's end, and what follows is the module's to read.
	_, err = fmt.Fscanln(task, &module)
	return module, err
}
