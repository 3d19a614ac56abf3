package k8sjob

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
	"kubego/module_utils/pod"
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

var errNotStarted = errors.New("no container started")

// await returns nil once the Job has completed.
func (j *job) await(ctx context.Context, timeout, startTimeout time.Duration) error {
	waiter, err := wait.Options{WaitTimeout: math.MaxInt32, WaitSleep: 1, WaitFailFast: true}.Waiter(j.task, j.client)
	if err != nil {
		return err
	}
	if timeout > 0 {
		waiter.Timeout = timeout
	}
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if startTimeout > 0 {
		selector := j.podSelector()
		timer := time.AfterFunc(startTimeout, func() {
			if j.isYetToStart(waiting, selector) {
				stop(errNotStarted)
			}
		})
		defer timer.Stop()
	}
	target := &wait.Target{Ref: j.ref, Object: j.object, Rule: completed}
	err = waiter.Await(waiting, target)
	j.object = target.Object
	failure, unready := errors.AsType[*wait.Error](err)
	switch {
	case j.hasCompleted():
		return nil
	case errors.Is(err, errNotStarted):
		headline := fmt.Sprintf("The Job started no container within %s (start_timeout).", startTimeout)
		return &unfinishedError{headline, wait.Diagnose(ctx, j.client, []*wait.Target{target})}
	case unready && failure.TimedOut:
		return &unfinishedError{fmt.Sprintf("The Job timed out after %s (timeout).", timeout), failure.Diagnostics}
	case unready:
		// This module has no such option.
		failure.Diagnostics[0].Reason = strings.TrimSuffix(failure.Diagnostics[0].Reason, " (wait_fail_fast)")
		return &unfinishedError{"The Job did not complete.", failure.Diagnostics}
	}
	return err
}

func hasStarted(p *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Statuses(p), func(status corev1.ContainerStatus) bool {
		return status.State.Running != nil || status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
	})
}

// hasEndedPods also counts those that have been deleted since.
func hasEndedPods(job *kube.Object) bool {
	return nested.Get[int64](job.Object, "status", "succeeded")+nested.Get[int64](job.Object, "status", "failed") > 0
}

// isYetToStart is false when in doubt, since its answer may stop the Job.
func (j *job) isYetToStart(ctx context.Context, selector kube.Selector) bool {
	pods, err := j.pods(ctx, selector)
	if err != nil || slices.ContainsFunc(pods, hasStarted) {
		return false
	}
	live, err := j.client.Get(ctx, j.ref)
	return err == nil && !hasEndedPods(live)
}
