package wait

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// fieldValues is the part of a wait_for's reason that quotes values. A task that succeeds must not print those.
var fieldValues = regexp.MustCompile(`(?s) is ".*", and the wait is for .*`)

// showProgress describes the wait until end is called. Another goroutine calls snapshot, which must return copies.
func (w *Waiter) showProgress(deadline time.Time, snapshot func() []*Target) (end func()) {
	if w.task == nil {
		return func() {}
	}
	return w.task.Progress(time.Until(deadline), func(ctx context.Context) string { return w.describe(ctx, snapshot()) })
}

// describe looks into the first unready target only, so that its requests are few however many there are.
func (w *Waiter) describe(ctx context.Context, targets []*Target) string {
	unready := slices.DeleteFunc(targets, func(t *Target) bool { return t.Verdict.State == Ready })
	if len(unready) == 0 {
		return ""
	}
	first := unready[0]
	state := fmt.Sprintf("%s: %s", first.Ref, fieldValues.ReplaceAllString(first.Verdict.Reason, " does not have the value asked for"))
	if first.Object != nil && first.Rule != nil {
		if troubles := troublesOf(newDiagnosis(w.Client, first.Object).unreadyPods(ctx)); len(troubles) > 0 {
			state += "; " + joinWords(": ", troubles[0].who(), troubles[0].Reason)
		}
	}
	if len(unready) > 1 {
		state += fmt.Sprintf("; waiting for %d more", len(unready)-1)
	}
	return state
}
