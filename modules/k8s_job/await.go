package k8sjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
	"kubego/module_utils/podlog"
	"kubego/module_utils/retry"
	"kubego/module_utils/wait"
)

// unfinishedError is a Job that failed or ran out of time.
type unfinishedError struct {
	headline    string
	diagnostics []wait.Diagnostic
}

func (e *unfinishedError) Error() string { return e.headline + "\n" + wait.Summary(e.diagnostics) }

// completed is wait's rule for a Job, except that a suspended one has yet to run: a queue may resume it.
func completed(object *kube.Object) wait.Verdict {
	verdict := wait.Workload(object)
	if verdict.State == wait.Ready && nested.Get[string](object.Object, "status", "completionTime") == "" {
		return wait.Verdict{State: wait.Pending, Reason: "it is suspended"}
	}
	return verdict
}

func (j *job) hasCompleted() bool { return j.object != nil && completed(j.object).State == wait.Ready }

// errLockedOut must not lead to a deletion, which might be allowed again and would stop a sound Job.
var errLockedOut = errors.New("the Job is left in the cluster, and may still be running")

// await returns nil once the Job has completed.
func (j *job) await(ctx context.Context, recorder *podlog.Recorder, timeout, startTimeout time.Duration) error {
	waiter, err := wait.Options{WaitTimeout: math.MaxInt32, WaitSleep: 1, WaitFailFast: true}.Waiter(j.task, j.client)
	if err != nil {
		return err
	}
	waiter.Recorder = recorder
	if timeout > 0 {
		waiter.Timeout = timeout
	}
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if startTimeout > 0 {
		selector, _ := kube.PodSelector(j.object) // the server has validated it
		go j.stopUnlessStarting(waiting, kube.Selector{Labels: []string{selector}}, startTimeout, stop)
	}
	go j.stopWhenLockedOut(waiting, stop)
	target := &wait.Target{Ref: j.ref, Object: j.object, Rule: completed}
	err = waiter.Await(waiting, target)
	j.object = target.Object
	failure, unready := errors.AsType[*wait.Error](err)
	switch {
	case j.hasCompleted():
		return nil
	case errors.Is(err, errNotStarted), errors.Is(err, errNoneAfterInit):
		headline := fmt.Sprintf("The Job %v within %s (start_timeout).", context.Cause(waiting), startTimeout)
		return &unfinishedError{headline, waiter.Diagnose(ctx, []*wait.Target{target})}
	case unready && failure.TimedOut:
		return &unfinishedError{fmt.Sprintf("The Job timed out after %s (timeout).", timeout), failure.Diagnostics}
	case unready:
		// This module has no such option.
		failure.Diagnostics[0].Reason = strings.TrimSuffix(failure.Diagnostics[0].Reason, " (wait_fail_fast)")
		return &unfinishedError{"The Job did not complete.", failure.Diagnostics}
	case isRefused(err):
		return fmt.Errorf("%w; %w", err, errLockedOut)
	}
	return err
}

func isRefused(err error) bool {
	code := kube.StatusCode(err)
	return code == http.StatusUnauthorized || code == http.StatusForbidden
}

// stopWhenLockedOut ends a wait whose credential has expired. A wait sits out refusals, which a server that is restarting
// also gives, and this one may have no deadline.
func (j *job) stopWhenLockedOut(ctx context.Context, stop context.CancelCauseFunc) {
	const refusalsInARow = 3
	pause := cmp.Or(j.client.RequestTimeout, time.Minute) / refusalsInARow
	for refusals := 0; retry.Sleep(ctx, max(pause, time.Second)) == nil; {
		_, err := j.client.Get(ctx, j.ref)
		if !isRefused(err) {
			refusals = 0
			continue
		}
		refusals++
		if refusals == refusalsInARow {
			stop(err)
		}
	}
}

// hasEndedPods also counts those that have been deleted since.
func hasEndedPods(job *kube.Object) bool {
	return nested.Get[int64](job.Object, "status", "succeeded")+nested.Get[int64](job.Object, "status", "failed") > 0
}
