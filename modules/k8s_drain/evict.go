package k8sdrain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/retry"
)

// maxServerErrors is small because a 500 may be permanent: the server answers so for a pod with two budgets.
const maxServerErrors = 5

// remove tries all pods in rounds, so that those which a budget holds never keep the others waiting.
func (d *drain) remove(ctx context.Context, pods []*pod) error {
	deadline := time.Now().Add(d.waiter.Timeout)
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	blocked := slices.Clone(pods)
	var state atomic.Pointer[string]
	state.Store(new(d.describe(len(pods), nil)))
	defer d.task.Progress(d.waiter.Timeout, func(context.Context) string { return *state.Load() })()
	for round := 0; ; round++ {
		failures := make([]error, len(blocked))
		parallel.Each(len(blocked), parallel.Requests, func(i int) bool {
			failures[i] = d.tryRemove(timed, blocked[i])
			return failures[i] == nil
		})
		if err := cmp.Or(failures...); err != nil {
			return err
		}
		blocked = slices.DeleteFunc(blocked, func(p *pod) bool { return p.terminating })
		state.Store(new(d.describe(len(pods), blocked)))
		pause := min(250*time.Millisecond<<min(round, 10), max(d.waiter.Sleep, 250*time.Millisecond))
		if len(blocked) == 0 || d.task.CheckMode {
			break
		}
		if err := retry.Sleep(timed, pause); err != nil {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("while draining node %s: %w", d.Name, context.Cause(ctx))
	case d.task.CheckMode:
		d.predict(blocked)
		return nil
	}
	return d.awaitGone(ctx, deadline, pods, blocked)
}

// describe is the drain's line of progress.
func (d *drain) describe(total int, blocked []*pod) string {
	if len(blocked) == 0 {
		return fmt.Sprintf("node %s: removing %d pods", d.Name, total)
	}
	return fmt.Sprintf("node %s: %d of %d pods evicted; waiting for %s", d.Name, total-len(blocked), total, blockedLines(blocked)[0])
}

// predict counts blocked pods as removed in check mode, since a budget may allow them during a real drain.
func (d *drain) predict(blocked []*pod) {
	for _, p := range blocked {
		p.removed = true
		d.task.SetChanged()
	}
	for _, line := range blockedLines(blocked) {
		d.task.Warn("A real drain would have to wait for %s", line)
	}
}

// tryRemove returns an error only where another try is pointless.
func (d *drain) tryRemove(ctx context.Context, p *pod) error {
	grace := d.DeleteOptions.TerminateGracePeriod
	if given := p.DeletionGracePeriodSeconds; p.DeletionTimestamp != nil && (grace <= 0 || given == nil || *given <= grace) {
		p.terminating = true
		return nil
	}
	err := d.evictOrDelete(ctx, p)
	if err == nil || kube.MaybeWritten(err) {
		d.task.SetChanged()
	}
	switch {
	case err == nil:
		p.removed, p.terminating = true, true
		return nil
	case apierrors.IsNotFound(err), apierrors.IsConflict(err) && d.isReplaced(ctx, p):
		p.removed, p.terminating = kube.MaybeWritten(p.lastError), true
		return nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		p.terminating = true
		return nil
	case ctx.Err() != nil:
		// The budget's refusal says more than the deadline that cut the last try short.
		p.lastError = cmp.Or(p.lastError, err)
		return nil
	case kube.StatusCode(err) == http.StatusTooManyRequests, apierrors.IsConflict(err):
		p.lastError, p.serverErrors = err, 0
		return nil
	case kube.IsTransient(err) && p.serverErrors < maxServerErrors && !d.task.CheckMode:
		p.lastError, p.serverErrors = err, p.serverErrors+1
		return nil
	}
	return fmt.Errorf("Failed to delete pod %s: %w", p, err)
}

// evictOrDelete is safe to repeat, because it names the pod's UID: a StatefulSet's next pod has the same name.
func (d *drain) evictOrDelete(ctx context.Context, p *pod) error {
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(p.UID))}
	if grace := d.DeleteOptions.TerminateGracePeriod; grace > 0 {
		options.GracePeriodSeconds = &grace
	}
	if d.client.IsDryRun() {
		options.DryRun = []string{metav1.DryRunAll}
	}
	if d.DeleteOptions.DisableEviction {
		_, err := d.client.Delete(ctx, p.ref(), options)
		return err
	}
	path, badName := p.ref().Sub("eviction").Path()
	body, err := json.Marshal(map[string]any{
		"apiVersion": "policy/v1", "kind": "Eviction", "deleteOptions": options,
		"metadata": map[string]any{"name": p.Name, "namespace": p.Namespace},
	})
	if err = errors.Join(badName, err); err == nil {
		_, err = d.client.Do(ctx, kube.Request{Method: http.MethodPost, Path: path, Body: body, About: p.ref().String(), KeepThrottled: true})
	}
	return err
}

func (d *drain) isReplaced(ctx context.Context, p *pod) bool {
	now, err := d.client.GetIfExists(ctx, p.ref())
	return err == nil && (now == nil || now.GetUID() != p.UID)
}
