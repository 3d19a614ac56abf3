package harness

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Result is what one task returned on one host, or what a module printed.
type Result struct {
	Object

	Name string
	Host string
	// Status is ok (changed or not), failed, skipped or unreachable.
	Status    string
	CheckMode bool
	Start     time.Time
	End       time.Time

	// The other three runs of a "converges:" task.
	Check, Again, CheckAgain *Result

	h *H
}

// Changed tells whether the task reported a change.
func (r *Result) Changed() bool { return r.Get("changed") == true }

// Failed tells whether the task failed or its host was unreachable.
func (r *Result) Failed() bool { return r.Status == "failed" || r.Status == "unreachable" }

// Skipped tells whether the task was skipped.
func (r *Result) Skipped() bool { return r.Status == "skipped" }

// Msg is the task's msg.
func (r *Result) Msg() string { return r.Text("msg") }

// Warnings are the texts of the task's warnings.
func (r *Result) Warnings() []string {
	warnings := r.Strings("warnings")
	for i, warning := range r.List("warnings") {
		// From 2.19 on, Ansible turns each into an object.
		if object, ok := warning.(map[string]any); ok {
			warnings[i] = Object(object).Text("event.msg")
		}
	}
	return warnings
}

// Requests are the test's API requests that arrived while the task ran.
func (r *Result) Requests() []Request {
	r.h.t.Helper()
	return r.during(r.h.Requests())
}

func (r *Result) during(requests []Request) []Request {
	return slices.DeleteFunc(slices.Clone(requests), func(request Request) bool {
		return request.Received.Before(r.Start) || request.Received.After(r.End)
	})
}

// Run is a command that has ended.
type Run struct {
	Code           int
	Stdout, Stderr string
	// Output is both streams, as a terminal would show them.
	Output string
	// Tasks are the results of an ansible or ansible-playbook run, in order.
	Tasks []*Result

	t testing.TB
}

// OK fails the test unless the command succeeded.
func (r *Run) OK() *Run {
	r.t.Helper()
	require.Zero(r.t, r.Code, "the command failed:\n%s", r.Output)
	return r
}

// Task gives the result of the one task of that name, with or without its
// "fails:" or "converges:". For the latter it is the first real run.
func (r *Run) Task(name string) *Result {
	r.t.Helper()
	return r.TaskOn("", name)
}

// TaskOn is Task for a play with several hosts.
func (r *Run) TaskOn(host, name string) *Result {
	r.t.Helper()
	var found []*Result
	for _, task := range r.Tasks {
		bare := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(task.Name, failsPrefix), convergesPrefix))
		if (task.Name == name || bare == name) && (host == "" || task.Host == host) {
			found = append(found, task)
		}
	}
	if len(found) != 1 {
		r.t.Fatalf("%d results are named %q, not one:\n%s", len(found), name, r.Output)
	}
	return found[0]
}
