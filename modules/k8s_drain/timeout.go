package k8sdrain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// timeoutError names the pods whose eviction was refused, and those that were evicted but still exist.
type timeoutError struct {
	message     string
	diagnostics []wait.Diagnostic
}

func (e *timeoutError) Error() string { return e.message }

// ResultFields implements ansible.Detailed.
func (e *timeoutError) ResultFields() map[string]any {
	return map[string]any{"diagnostics": e.diagnostics}
}

func (d *drain) awaitGone(ctx context.Context, deadline time.Time, pods, blocked []*pod) error {
	var targets []*wait.Target
	for _, p := range pods {
		if p.terminating {
			known := &kube.Object{}
			known.SetUID(p.UID)
			targets = append(targets, &wait.Target{Ref: p.ref(), Object: known})
		}
	}
	waiter := *d.waiter
	waiter.Timeout = time.Until(deadline)
	err := waiter.Await(ctx, targets...)
	remaining, timedOut := errors.AsType[*wait.Error](err)
	if !timedOut && (err != nil || len(blocked) == 0) {
		return err
	}
	failure := &timeoutError{}
	lines := []string{fmt.Sprintf("Failed to drain node %s: timeout reached while pods were still running, after %s.", d.Name, d.waiter.Timeout)}
	for _, p := range blocked {
		failure.diagnostics = append(failure.diagnostics, wait.Diagnostic{Kind: "Pod", Namespace: p.Namespace, Name: p.Name, Reason: d.task.Scrub(p.blockedReason())})
	}
	for _, line := range blockedLines(blocked) {
		lines = append(lines, "Could not evict "+line)
	}
	if timedOut {
		lines = append(lines, wait.Summary(remaining.Diagnostics))
		failure.diagnostics = append(failure.diagnostics, remaining.Diagnostics...)
	}
	failure.message = strings.Join(lines, "\n")
	return failure
}

// blockedLines has a line for each cause, with the pods that it holds.
func blockedLines(blocked []*pod) []string {
	byCause := map[string][]*pod{}
	for _, p := range blocked {
		byCause[p.blockedReason()] = append(byCause[p.blockedReason()], p)
	}
	var lines []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		lines = append(lines, names(byCause[cause])+": "+cause)
	}
	return lines
}

// blockedReason prefers the error's cause to its message, because only the cause names the budget.
func (p *pod) blockedReason() string {
	if refused, ok := errors.AsType[*kube.APIError](p.lastError); ok {
		if details := refused.Status().Details; details != nil && len(details.Causes) > 0 {
			return details.Causes[0].Message
		}
	}
	return fmt.Sprint(p.lastError)
}
