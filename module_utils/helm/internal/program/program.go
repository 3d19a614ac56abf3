// Package program runs what Helm leaves to other programs: git, plugins and post-renderers. None can
// run for ever or fill the memory.
package program

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"kubego/module_utils/text"
)

const (
	timeLimit = 10 * time.Minute
	// stopGrace lets git remove its lock files, and a script its decrypted ones.
	stopGrace    = time.Second
	maxComplaint = 8 << 10
)

// Call is one run of a program.
type Call struct {
	Path string
	Args []string
	// Env adds to this process's variables.
	Env   []string
	Input []byte
	// MaxOutput is how many bytes it may print.
	MaxOutput int64
}

// Run gives the program's output and the end of what it complained of, which an error holds too.
func (c Call) Run(ctx context.Context) (output []byte, complaint string, err error) {
	ctx, release := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("it ran past the limit of %.0f minutes", timeLimit.Minutes()))
	defer release()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &bounded{limit: c.MaxOutput, stop: stop}, &tail{}
	command := exec.CommandContext(ctx, c.Path, c.Args...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = append(os.Environ(), c.Env...), bytes.NewReader(c.Input), stdout, stderr
	// One signal reaches a whole group. But only the terminal's own group may ask there for a passphrase,
	// and Ctrl-C reaches that one anyway.
	grouped := !hasTerminal()
	signal := func(signal syscall.Signal) error {
		if grouped {
			return syscall.Kill(-command.Process.Pid, signal)
		}
		return command.Process.Signal(signal)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: grouped}
	command.Cancel, command.WaitDelay = func() error { return signal(syscall.SIGTERM) }, stopGrace
	if err = command.Run(); ctx.Err() != nil {
		if err = context.Cause(ctx); command.Process != nil {
			_ = signal(syscall.SIGKILL) // most often none is left
		}
	}
	if complaint = stderr.String(); err != nil && complaint != "" {
		err = fmt.Errorf("%w: %s", err, complaint)
	}
	return stdout.data.Bytes(), complaint, err
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}

// bounded stops a program that prints too much, and then keeps none of it.
type bounded struct {
	data  bytes.Buffer
	limit int64
	stop  context.CancelCauseFunc
}

func (b *bounded) Write(chunk []byte) (int, error) {
	if int64(b.data.Len()+len(chunk)) > b.limit {
		b.data.Reset()
		b.stop(fmt.Errorf("its output is refused: %w", text.TooLarge(b.limit)))
		return 0, io.ErrShortWrite
	}
	return b.data.Write(chunk)
}

// tail keeps the last lines. Part of a line could hold part of a secret, which masking would miss.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(chunk []byte) (int, error) {
	if t.data = append(t.data, chunk...); len(t.data) > maxComplaint {
		t.data, t.cut = t.data[len(t.data)-maxComplaint:], true
	}
	return len(chunk), nil
}

func (t *tail) String() string {
	lines := strings.TrimSpace(string(t.data))
	if !t.cut {
		return lines
	}
	if _, whole, found := strings.Cut(lines, "\n"); found {
		return "...\n" + whole
	}
	_, words, _ := strings.Cut(lines, " ")
	return "... " + words
}
