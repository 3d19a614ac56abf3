package pod

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
)

// interpreter takes a script from the first line of its input and leaves the script the rest, so no
// limit on a URL's length applies. A line that is cut short makes read fail, and does not run.
const interpreter = "nl='\n'; IFS= read -r script && eval \"$script\""

// prelude stops at the first failure, and keeps the image's environment from changing what tools do.
const prelude = `set -e; unset CDPATH TAR_OPTIONS; export LC_ALL=C; ` +
	`die() { printf '%s\n' "$1" >&2; exit 2; }; ` +
	`need() { for tool do command -v "$tool" >/dev/null || die "the image has no $tool, which copying needs"; done; }; `

// scriptError is a script that ran and failed.
type scriptError struct {
	container Container
	code      int
	stderr    string
}

func (e *scriptError) Error() string {
	return fmt.Sprintf("%s: %s (exit code %d)", e.container, cmp.Or(strings.ReplaceAll(e.stderr, "\n", "; "), "the copy failed"), e.code)
}

// run runs a script. Input, unless nil, writes what the script reads.
//
// When a program ends with output still on its way, the hops between it and the API server can drop
// that output and still report success. So the shell ends its output with a mark, and stays until we
// have seen that and closed its input.
func (c Container) run(ctx context.Context, s *script, input func(io.Writer) error, stdout io.Writer) error {
	if strings.ContainsRune(s.String(), 0) {
		return errors.New("a path cannot hold a NUL character")
	}
	reader, writer := io.Pipe()
	marked := &markedOutput{to: stdout, mark: []byte(rand.Text()), arrived: func() { _ = writer.Close() }}
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, chunkBytes)
		_, err := fmt.Fprintf(buffered, "(%s%s); code=$?; printf %s; read -r rest; exit $code\n", prelude, s, marked.mark)
		if err == nil && input != nil {
			err = input(buffered)
		}
		written <- cmp.Or(err, buffered.Flush())
		if input != nil {
			_ = writer.Close()
		}
	}()
	var stderr complaints
	code, err := c.Exec(ctx, Command{Argv: []string{"sh", "-c", interpreter}, Stdin: reader, Stdout: marked, Stderr: &stderr, eager: true})
	_ = reader.Close()
	switch failure := <-written; {
	case failure != nil && !errors.Is(failure, io.ErrClosedPipe):
		return &localError{failure}
	case errors.Is(err, errNoProgram):
		return fmt.Errorf("%w; copying needs sh and tar in the image", err)
	case err != nil:
		return err
	case !bytes.Equal(marked.held, marked.mark):
		return fmt.Errorf("%s: the copy was cut short, with exit code %d; the container may have stopped. %s", c, code, stderr.data)
	case code != 0:
		return &scriptError{c, code, strings.TrimSpace(string(stderr.data))}
	}
	return nil
}

// markedOutput passes on all but its last bytes, which in the end are the mark.
type markedOutput struct {
	to         io.Writer
	mark, held []byte
	arrived    func()
}

func (m *markedOutput) Write(data []byte) (int, error) {
	m.held = append(m.held, data...)
	if surplus := len(m.held) - len(m.mark); surplus > 0 {
		if _, err := m.to.Write(m.held[:surplus]); err != nil {
			return 0, err
		}
		m.held = m.held[:copy(m.held, m.held[surplus:])]
	}
	if bytes.Equal(m.held, m.mark) {
		m.arrived()
	}
	return len(data), nil
}
