package filesync

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"kubego/module_utils/pod/internal/transport"
)

// chunkBytes is the size of the buffers for file content.
const chunkBytes = 32 << 10

// Executor runs a command in one container, whose name for errors String gives.
type Executor interface {
	fmt.Stringer
	ExecScript(context.Context, transport.Command) (exitCode int, err error)
}

// Shell runs this package's scripts in a container.
type Shell struct{ Executor }

// interpreter takes a script from the first line of its input and leaves the script the rest, so no
// limit on a URL's length applies. A line that is cut short makes read fail, and does not run.
const interpreter = "nl='\n'; IFS= read -r script && eval \"$script\""

// prelude stops at the first failure, and keeps the image's environment from changing what tools do.
const prelude = `set -e; unset CDPATH TAR_OPTIONS; export LC_ALL=C; ` +
	`die() { printf '%s\n' "$1" >&2; exit 2; }; ` +
	`need() { for tool do command -v "$tool" >/dev/null || die "the image has no $tool, which copying needs"; done; }; `

// scriptError is a script that ran and failed.
type scriptError struct {
	container Shell
	code      int
	stderr    string
}

func (e *scriptError) Error() string {
	return fmt.Sprintf("%s: %s (exit code %d)", e.container, cmp.Or(strings.ReplaceAll(e.stderr, "\n", "; "), "the copy failed"), e.code)
}

// The shell's command line is one of the first two with the script for %s, and then the epilogue.
const (
	// foreground gives the script the rest of the input.
	foreground = `(%s); code=$?; `

	// background ends the script, and the shell, when the input ends first. Kubernetes does not stop a command
	// whose client has gone: it only ends its input and stops reading its output, so tar would block for ever.
	background = `exec 3<&0; (%s) </dev/null & job=$!; { read -r rest <&3; kill $job $$; } >/dev/null 2>&1 & watcher=$!; ` +
		`wait $job; code=$?; { kill -9 $watcher; wait $watcher; } 2>/dev/null; `

	// epilogue prints the mark for %s and the exit code. It then reads all input that a failed script has left,
	// because containerd may never report the end of a command whose input is unread.
	epilogue = `printf %s%%03d $code; cat >/dev/null 2>&1 || while read -r rest; do :; done; exit $code` + "\n"
)

// read runs a script that changes nothing and takes no input. If the connection ends, so does the
// script, and with it a program that it has started by exec.
func (c Shell) read(ctx context.Context, s *script, stdout io.Writer) error {
	return c.runAs(ctx, background, s, nil, stdout)
}

// run runs a script to its end. Input, unless nil, writes what the script reads.
func (c Shell) run(ctx context.Context, s *script, input func(io.Writer) error, stdout io.Writer) error {
	return c.runAs(ctx, foreground, s, input, stdout)
}

// runAs runs a script in the foreground or the background.
//
// When a program ends with output still on its way, the hops between it and the API server can drop
// that output and still report success. So the shell ends its output with a mark and the exit code,
// and stays until we have seen those and closed its input.
func (c Shell) runAs(ctx context.Context, wrapper string, s *script, input func(io.Writer) error, stdout io.Writer) error {
	if strings.ContainsRune(s.String(), 0) {
		return errors.New("a path cannot hold a NUL character")
	}
	reader, writer := io.Pipe()
	marked := &markedOutput{to: stdout, mark: []byte(rand.Text()), arrived: func() { _ = writer.Close() }}
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, chunkBytes)
		_, err := fmt.Fprintf(buffered, wrapper+epilogue, prelude+s.String(), marked.mark)
		if err == nil && input != nil {
			err = input(buffered)
		}
		written <- cmp.Or(err, buffered.Flush())
		if input != nil {
			_ = writer.Close()
		}
	}()
	var stderr stderrHead
	code, err := c.ExecScript(ctx, transport.Command{Argv: []string{"sh", "-c", interpreter}, Stdin: reader, Stdout: marked, Stderr: &stderr})
	_ = reader.Close()
	scriptCode, whole := marked.code()
	failure := <-written
	switch {
	case failure != nil && !errors.Is(failure, io.ErrClosedPipe):
		return &localError{failure}
	case errors.Is(err, transport.ErrNoProgram):
		return fmt.Errorf("%w; copying needs sh and tar in the image", err)
	case err != nil:
		return err
	case !whole:
		return fmt.Errorf("%s: the copy was cut short, with exit code %d; the container may have stopped. %s", c, code, stderr.data)
	case scriptCode != 0:
		return &scriptError{c, scriptCode, strings.TrimSpace(string(stderr.data))}
	}
	return nil
}

// pipe lets receive read what a script prints while it runs.
func pipe(send func(io.Writer) error, receive func(*bufio.Reader) error) error {
	reader, writer := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := send(writer)
		_ = writer.CloseWithError(err)
		ended <- err
	}()
	err := receive(bufio.NewReaderSize(reader, 2*chunkBytes))
	if err == nil {
		_, err = io.Copy(io.Discard, reader)
	}
	_ = reader.Close()
	// The container's failure also breaks its output, and says more.
	failure := <-ended
	if failure != nil && (err == nil || errors.Is(err, failure)) {
		return failure
	}
	return err
}

// stderrHead keeps the start of a script's standard error.
type stderrHead struct{ data []byte }

func (h *stderrHead) Write(data []byte) (int, error) {
	h.data = append(h.data, data[:min(len(data), 4096-len(h.data))]...)
	return len(data), nil
}

const codeDigits = 3

// markedOutput passes on all but its last bytes, which in the end are the mark and the exit code.
type markedOutput struct {
	to         io.Writer
	mark, held []byte
	arrived    func()
}

func (m *markedOutput) Write(data []byte) (int, error) {
	m.held = append(m.held, data...)
	if surplus := len(m.held) - len(m.mark) - codeDigits; surplus > 0 {
		if _, err := m.to.Write(m.held[:surplus]); err != nil {
			return 0, err
		}
		m.held = m.held[:copy(m.held, m.held[surplus:])]
	}
	if _, whole := m.code(); whole {
		m.arrived()
	}
	return len(data), nil
}

func (m *markedOutput) code() (code int, whole bool) {
	digits, marked := bytes.CutPrefix(m.held, m.mark)
	if !marked || len(digits) != codeDigits {
		return 0, false
	}
	code, err := strconv.Atoi(string(digits))
	return code, err == nil
}
