package ansible

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"

	"kubego/module_utils/program"
)

// RunToRead runs a program that changes nothing, also in check mode, and returns its output.
//
// The program is stopped at the call's Timeout or when the task ends. So are its children, unless the module has
// a terminal, which the program then shares. An error names it and has the end of its standard error. Returned
// from a module, the error also gives the result an rc, which a module that expects a certain status finds with
// errors.AsType[*exec.ExitError].
func (t *Task) RunToRead(ctx context.Context, call program.Call) ([]byte, error) {
	// The arguments stay out of messages, since they may hold a secret that the task does not know of.
	defer t.Progress(call.Timeout, func(context.Context) string { return "running " + call.Path })()
	stdout, _, err := call.Run(ctx)
	if err != nil {
		return stdout, programError{call.Path, err}
	}
	return stdout, nil
}

// RunToChange is RunToRead for a program that changes something. It marks the task as changed, even if the
// program fails half way. In check mode it runs nothing and returns no output.
func (t *Task) RunToChange(ctx context.Context, call program.Call) ([]byte, error) {
	if t.CheckMode {
		t.SetChanged()
		return nil, nil
	}
	stdout, err := t.RunToRead(ctx, call)
	_, notFound := errors.AsType[*exec.Error](err)
	_, notStarted := errors.AsType[*fs.PathError](err)
	if !notFound && !notStarted {
		t.SetChanged()
	}
	return stdout, err
}

type programError struct {
	path  string
	cause error
}

func (e programError) Error() string { return e.path + " failed: " + e.cause.Error() }

func (e programError) Unwrap() error { return e.cause }

// ResultFields implements Detailed.
func (e programError) ResultFields() map[string]any {
	if exit, ok := errors.AsType[*exec.ExitError](e.cause); ok {
		return map[string]any{"rc": exit.ExitCode()}
	}
	return nil
}
