package k8sdrain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/retry"
)

// maxFaults is small because a 500 may last: it is the answer for a pod with two budgets.
const maxFaults = 5

// remove tries all pods in rounds, so that those which a budget holds never keep the others waiting.
func (d *drain) remove(ctx context.Context, pods []*pod) error {
	deadline := time.Now().Add(d.waiter.Timeout)
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	held := slices.Clone(pods)
	for round := 0; ; round++ {
		failures := make([]error, len(held))
		parallel.Each(len(held), parallel.Requests, func(i int) bool {
			failures[i] = d.try(timed, held[i])
			return failures[i] == nil
		})
		if err := cmp.Or(failures...); err != nil {
			return err
		}
		held = slices.DeleteFunc(held, func(p *pod) bool { return p.leaving })
		pause := min(250*time.Millisecond<<min(round, 10), max(d.waiter.Sleep, 250*time.Millisecond))
		if len(held) == 0 || d.task.CheckMode || retry.Sleep(timed, pause) != nil {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("while draining node %s: %w", d.Name, context.Cause(ctx))
	case d.task.CheckMode:
		d.predict(held)
		return nil
	}
	return d.awaitGone(ctx, deadline, pods, held)
}

// predict expects the best, since a budget may well free up during a real drain.
func (d *drain) predict(held []*pod) {
	for _, p := range held {
		p.removed = true
		d.task.SetChanged()
	}
	for _, line := range obstacles(held) {
		d.task.Warn("A real drain would have to wait for %s", line)
	}
}

// try returns an error only where another try is pointless.
func (d *drain) try(ctx context.Context, p *pod) error {
	grace := d.DeleteOptions.TerminateGracePeriod
	if given := p.DeletionGracePeriodSeconds; p.DeletionTimestamp != nil && (grace <= 0 || given == nil || *given <= grace) {
		p.leaving = true
		return nil
	}
	err := d.send(ctx, p)
	if err == nil || kube.MaybeWritten(err) {
		d.task.SetChanged()
	}
	switch {
	case err == nil:
		p.removed, p.leaving = true, true
		return nil
	case apierrors.IsNotFound(err), apierrors.IsConflict(err) && d.isReplaced(ctx, p):
		p.removed, p.leaving = kube.MaybeWritten(p.refusal), true
		return nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		p.leaving = true
		return nil
	case ctx.Err() != nil:
		// The budget's refusal says more than the deadline that cut the last try short.
		p.refusal = cmp.Or(p.refusal, err)
		return nil
	case kube.StatusCode(err) == http.StatusTooManyRequests, apierrors.IsConflict(err):
		p.refusal, p.faults = err, 0
		return nil
	case kube.IsTransient(err) && p.faults < maxFaults && !d.task.CheckMode:
		p.refusal, p.faults = err, p.faults+1
		return nil
	}
	return fmt.Errorf("Failed to delete pod %s: %w", p, err)
}

// send is safe to repeat, because it names the pod's UID: a StatefulSet's next pod has the same name.
func (d *drain) send(ctx context.Context, p *pod) error {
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
