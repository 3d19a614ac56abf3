// Package program runs other programs, such as git, kustomize and Helm's plugins and post-renderers.
// None can run for ever or fill the memory.
package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	defaultTimeout   = 10 * time.Minute
	defaultMaxOutput = 16 << 20
	// stopGrace lets git remove its lock files, and a script its decrypted ones.
	stopGrace = time.Second
	maxStderr = 8 << 10
)

// ErrOutputOpen comes with the output so far, from a program that has succeeded.
var ErrOutputOpen = errors.New("it ended, but a process that it started still holds its output open, so that may be incomplete")

// ErrTimeout matches the error of a program that ran past its Timeout.
var ErrTimeout = errors.New("it ran past the limit")

func timeoutError(limit time.Duration) error {
	if limit > time.Minute && limit%time.Minute == 0 {
		return fmt.Errorf("%w of %.0f minutes", ErrTimeout, limit.Minutes())
	}
	return fmt.Errorf("%w of %s", ErrTimeout, limit)
}

// Call is one run of a program.
type Call struct {
	Path string
	Args []string
	// Env adds to this process's variables.
	Env []string
	// Unset names those of this process's variables that it must not inherit.
	Unset []string
	Input []byte
	// Stdout and Stderr, if set, also get what it prints, as that arrives.
	Stdout, Stderr io.Writer
	// MaxOutput is how many bytes it may print. Zero means 16 MiB.
	MaxOutput int64
	// Timeout is how long it may run before it is stopped. Zero means ten minutes.
	Timeout time.Duration
	// Dir is its working directory, if not that of this process.
	Dir string
}

// Pairs returns variables in the form of Call.Env.
func Pairs(variables map[string]string) []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		pairs = append(pairs, name+"="+variables[name])
	}
	return pairs
}

// Run returns the program's output and the end of its standard error, which an error holds too.
func (c Call) Run(ctx context.Context) (stdout []byte, stderr string, err error) {
	ctx, release := context.WithTimeoutCause(ctx, cmp.Or(c.Timeout, defaultTimeout), timeoutError(cmp.Or(c.Timeout, defaultTimeout)))
	defer release()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stderrPipe, finishStderr, err := captureTail(cmp.Or(c.Stderr, io.Discard))
	if err != nil {
		return nil, "", err
	}
	output := &limitedOutput{limit: cmp.Or(c.MaxOutput, defaultMaxOutput), stop: stop}
	command := exec.CommandContext(ctx, c.Path, c.Args...)
	command.Dir = c.Dir
	command.Env, command.Stdin, command.Stdout, command.Stderr = c.environment(), bytes.NewReader(c.Input), io.MultiWriter(cmp.Or(c.Stdout, io.Discard), output), stderrPipe
	// In a process group of its own, one signal stops the program with its children. But such a group
	// cannot ask for a passphrase at the terminal, and there Ctrl-C reaches the children anyway.
	grouped := !hasTerminal()
	signal := func(signal syscall.Signal) error {
		if grouped {
			return syscall.Kill(-command.Process.Pid, signal)
		}
		return command.Process.Signal(signal)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: grouped}
	command.Cancel, command.WaitDelay = func() error { return signal(syscall.SIGTERM) }, stopGrace
	err = command.Run()
	stderr = finishStderr()
	if ctx.Err() != nil {
		err = context.Cause(ctx)
		if command.Process != nil {
			_ = signal(syscall.SIGKILL) // most often none is left
		}
	} else if errors.Is(err, exec.ErrWaitDelay) {
		err = ErrOutputOpen
	}
	if err != nil && stderr != "" {
		err = fmt.Errorf("%w: %s", err, stderr)
	}
	return output.data.Bytes(), stderr, err
}

func (c Call) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(c.Unset, name)
	})
	return append(inherited, c.Env...)
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}
