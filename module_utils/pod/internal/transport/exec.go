package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
)

// Command is a program to run, and its streams.
type Command struct {
	Argv []string
	// Stdin may be nil. If reading it fails, the program sees the end of its input.
	Stdin io.Reader
	// Stdout and Stderr are required. An error from either ends the stream.
	Stdout, Stderr io.Writer

	// script is set by ExecScript.
	script bool
}

type notStartedError struct{ error }

func (e notStartedError) Unwrap() error { return e.error }

// NotStarted reports whether an error of Exec came before the program could run.
func NotStarted(err error) bool {
	_, ok := errors.AsType[notStartedError](err)
	return ok
}

var (
	// ErrNoProgram says that the image lacks the command's executable.
	ErrNoProgram = errors.New("the container has no program")

	// The kubelet and the runtimes give these failures no code.
	missingProgram = regexp.MustCompile(`executable file .*not found|unable to start container process.*no such file`)
	failedToStart  = regexp.MustCompile(`unable to upgrade connection|error dialing backend|failed to (start|create) exec|container not found|is not (created or )?running|CONTAINER_EXITED`)
)

// Exec runs a command, at most once, and returns its exit code. When ctx ends the stream is closed,
// but Kubernetes has no way to stop the program.
func (c Container) Exec(ctx context.Context, command Command) (int, error) {
	code, err := c.exec(ctx, command)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c, err)
	}
	return code, nil
}

// ExecScript is Exec for a script that reads its input promptly and itself proves that its output is
// complete. Such a script can use the one-request WebSocket for input, and a stall is always noticed.
func (c Container) ExecScript(ctx context.Context, command Command) (int, error) {
	command.script = true
	return c.Exec(ctx, command)
}

func (c Container) exec(ctx context.Context, command Command) (int, error) {
	connection, stream, err := c.dial(ctx, command)
	if err != nil {
		switch status := kube.StatusCode(err); {
		case kube.MaybeWritten(err) || status > http.StatusInternalServerError:
			return 0, fmt.Errorf("the command may have started: %w", err)
		case status == http.StatusBadRequest || status == http.StatusInternalServerError:
			return 0, c.refused(ctx, err)
		}
		return 0, notStartedError{err}
	}
	return c.await(ctx, connection, stream, command)
}

// await carries the command's streams, and returns its exit code.
func (c Container) await(ctx context.Context, connection io.ReadWriteCloser, stream protocol, command Command) (int, error) {
	encoded, err := runProtocol(ctx, connection, stream, command)
	if err != nil {
		return 0, err
	}
	var status metav1.Status
	if err := json.Unmarshal(encoded, &status); err != nil {
		return 0, fmt.Errorf("the command's exit status is unreadable: %w", err)
	}
	if status.Status == metav1.StatusSuccess {
		return 0, nil
	}
	if status.Details != nil {
		for _, cause := range status.Details.Causes {
			if cause.Type == "ExitCode" {
				return strconv.Atoi(cause.Message)
			}
		}
	}
	switch {
	case missingProgram.MatchString(status.Message):
		return 0, notStartedError{fmt.Errorf("%w %q (executable file not found)", ErrNoProgram, command.Argv[0])}
	case failedToStart.MatchString(status.Message):
		return 0, c.refused(ctx, errors.New(status.Message))
	}
	return 0, errors.New(status.Message)
}

func (c Container) refused(ctx context.Context, err error) error {
	if reason := c.whyNotRunning(ctx); reason != nil {
		return notStartedError{fmt.Errorf("%v: %w", reason, err)} //nolint:errorlint // the refusal is the one to unwrap
	}
	return notStartedError{err}
}
