package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kubego/module_utils/ansible"
)

// maxExplained keeps a message short, and the requests behind it few, however many objects are unready.
const maxExplained = 6

// Diagnostic says why one object is not ready.
type Diagnostic struct {
	// The object's kind.
	Kind string `json:"kind"`
	// Its namespace, if it has one.
	Namespace string `json:"namespace,omitempty"`
	// Its name.
	Name string `json:"name"`
	// What is missing.
	Reason string `json:"reason"`
	// The distinct troubles of its current revision's pods.
	Pods []PodTrouble `json:"pods,omitempty"`
	// The unbound claims that those pods need.
	Claims []string `json:"unbound_claims,omitempty"`
	// The newest distinct Warning events about it and its pods.
	Events []string `json:"events,omitempty"`
	// The finalizers that hold up its deletion.
	Finalizers []string `json:"finalizers,omitempty"`

	title string
}

// Report documents the key that an Error adds to a result. A module's result type embeds it.
type Report struct {
	// After a failed wait, why each unready object is so. Only the first six are looked into.
	//kubego:returned after a failed wait
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// Error is a wait that ended with objects not ready.
type Error struct {
	Diagnostics []Diagnostic
	// TimedOut is false when the wait stopped early on what cannot heal.
	TimedOut bool

	timeout  time.Duration
	readErr  error
	withLogs bool
	task     *ansible.Task
}

func (w *Waiter) failure(ctx context.Context, targets []*Target, feeds []*feed) error {
	in := func(state State) []*Target {
		return slices.DeleteFunc(slices.Clone(targets), func(t *Target) bool { return t.Verdict.State != state })
	}
	failed := in(Failed)
	unready := slices.Concat(failed, in(Pending))
	if len(unready) == 0 {
		return nil
	}
	failure := &Error{Diagnostics: w.Diagnose(ctx, unready), TimedOut: len(failed) == 0, timeout: w.Timeout, withLogs: w.logLines > 0, task: w.task}
	if failure.withLogs {
		w.addLogs(ctx, failure.Diagnostics)
	}
	for _, f := range feeds {
		if f.readErr != nil {
			failure.readErr = f.readErr
		}
	}
	return failure
}

func (e *Error) Error() string {
	first := e.Diagnostics[0]
	head := fmt.Sprintf("%q %q: Stopped waiting on resource, which cannot become ready", first.Kind, first.Name)
	if e.TimedOut {
		head = fmt.Sprintf("%q %q: Timed out waiting on resource after %s", first.Kind, first.Name, e.timeout.Round(time.Second))
	}
	message := head + ".\n" + Summary(e.Diagnostics)
	if e.readErr != nil {
		message += "\nThat may be out of date, as the last read failed: " + e.readErr.Error()
	}
	return strings.Join(append([]string{message}, e.logSummary()...), "\n")
}

// ResultFields implements ansible.Detailed.
func (e *Error) ResultFields() map[string]any {
	return map[string]any{"diagnostics": e.MaskedDiagnostics()}
}

// Summary puts diagnostics into a few lines. A cause that several objects share is given once.
func Summary(diagnostics []Diagnostic) string {
	var lines []string
	printed := map[string]bool{}
	for _, d := range diagnostics[:min(len(diagnostics), maxExplained)] {
		line := d.title + ": " + d.Reason
		if d.Claims != nil {
			line += "; unbound claims: " + strings.Join(d.Claims, ", ")
		}
		if d.Finalizers != nil {
			line += "; held by finalizers: " + strings.Join(d.Finalizers, ", ")
		}
		lines = append(lines, line)
		for _, trouble := range d.Pods {
			if !printed[trouble.cause()] {
				lines = append(lines, "  "+trouble.String())
			}
			printed[trouble.cause()] = true
		}
		var events []string
		for _, event := range d.Events {
			if reason, _, _ := strings.Cut(event, ":"); !printed[reason] {
				events = append(events, event)
			}
		}
		for _, event := range events {
			reason, _, _ := strings.Cut(event, ":")
			printed[reason] = true
		}
		if events != nil {
			lines = append(lines, "  events: "+strings.Join(events, "; "))
		}
	}
	if more := len(diagnostics) - maxExplained; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, listed under diagnostics", more))
	}
	return strings.Join(lines, "\n")
}
