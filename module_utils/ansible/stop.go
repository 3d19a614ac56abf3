package ansible

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// stopGrace is how long a module has to leave things in order after a signal.
const stopGrace = 15 * time.Second

// Outlast gives a context for work that must not be left half done. It goes on for grace after ctx has
// ended. A module has 15 seconds in all after a signal.
func Outlast(ctx context.Context, grace time.Duration) context.Context {
	later, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(context.Cause(ctx)) }) })
	return later
}

// supervise turns a panic, or a run that outlives its context by more than grace, into a failure.
func supervise(ctx context.Context, grace time.Duration, run func() (any, error)) (any, error) {
	type outcome struct {
		result any
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{map[string]any{"exception": string(debug.Stack())}, fmt.Errorf("internal error, please report it: %v", cause)}
			}
		}()
		result, err := run()
		done <- outcome{result, err}
	}()
	var last outcome
	select {
	case last = <-done:
	case <-ctx.Done():
		select {
		case last = <-done:
		case <-time.After(grace):
			last.err = errors.New("the module did not stop in time")
		}
	}
	if last.err != nil && ctx.Err() != nil {
		last.err = fmt.Errorf("interrupted (%v): %w", context.Cause(ctx), last.err) //nolint:errorlint // the module's error is the one to unwrap
	}
	return last.result, last.err
}
