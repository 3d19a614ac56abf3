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

// timeoutError names the pods that were never let go, and those that were but are still there.
type timeoutError struct {
	message     string
	diagnostics []wait.Diagnostic
}

func (e *timeoutError) Error() string { return e.message }

// ResultFields implements ansible.Detailed.
func (e *timeoutError) ResultFields() map[string]any {
	return map[string]any{"diagnostics": e.diagnostics}
}

func (d *drain) awaitGone(ctx context.Context, deadline time.Time, pods, held []*pod) error {
	var targets []*wait.Target
	for _, p := range pods {
		if p.leaving {
			known := &kube.Object{}
			known.SetUID(p.UID)
			targets = append(targets, &wait.Target{Ref: p.ref(), Object: known})
		}
	}
	waiter := *d.waiter
	waiter.Timeout = time.Until(deadline)
	err := waiter.Await(ctx, targets...)
	lingering, timedOut := errors.AsType[*wait.Error](err)
	if !timedOut && (err != nil || len(held) == 0) {
		return err
	}
	failure := &timeoutError{}
	lines := []string{fmt.Sprintf("Failed to drain node %s: timeout reached while pods were still running, after %s.", d.Name, d.waiter.Timeout)}
	for _, p := range held {
		failure.diagnostics = append(failure.diagnostics, wait.Diagnostic{Kind: "Pod", Namespace: p.Namespace, Name: p.Name, Reason: d.task.Scrub(p.obstacle())})
	}
	for _, line := range obstacles(held) {
		lines = append(lines, "Could not evict "+line)
	}
	if timedOut {
		lines = append(lines, wait.Summary(lingering.Diagnostics))
		failure.diagnostics = append(failure.diagnostics, lingering.Diagnostics...)
	}
	failure.message = strings.Join(lines, "\n")
	return failure
}

// obstacles has a line for each cause, with the pods that it holds.
func obstacles(held []*pod) []string {
	byCause := map[string][]*pod{}
	for _, p := range held {
		byCause[p.obstacle()] = append(byCause[p.obstacle()], p)
	}
	var lines []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		lines = append(lines, names(byCause[cause])+": "+cause)
	}
	return lines
}

// obstacle prefers the refusal's cause, which alone names the budget.
func (p *pod) obstacle() string {
	if refused, ok := errors.AsType[*kube.APIError](p.refusal); ok {
		if details := refused.Status().Details; details != nil && len(details.Causes) > 0 {
			return details.Causes[0].Message
		}
	}
	return fmt.Sprint(p.refusal)
}
