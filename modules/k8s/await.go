package k8s

import (
	"context"
	"slices"
	"time"

	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// awaiter waits for what was written to be ready, and for what was deleted to go.
type awaiter struct {
	waiter *wait.Waiter
}

// await waits for the steps' objects together, and gives each step that is left unready the error.
func (a awaiter) await(ctx context.Context, steps ...*step) error {
	if !a.waiter.Enabled {
		return nil
	}
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.err != nil || s.note != "" })
	var all []*wait.Target
	for _, s := range steps {
		for _, outcome := range s.outcomes {
			if outcome.Before != nil && (outcome.Method == reconcile.MethodDelete || removedLastFinalizer(outcome)) {
				s.targets = append(s.targets, &wait.Target{Ref: outcome.Ref, Object: outcome.Before})
			} else if outcome.After != nil && outcome.Ref.Name != "" {
				s.targets = append(s.targets, a.waiter.Targets(outcome.Ref, outcome.After)...)
			}
		}
		all = append(all, s.targets...)
	}
	started := time.Now()
	err := a.waiter.Await(ctx, all...)
	if a.waiter.Client.IsDryRun() {
		return err
	}
	for _, s := range steps {
		s.phase, s.waited = awaited, time.Since(started)
		if slices.ContainsFunc(s.targets, func(t *wait.Target) bool { return t.Verdict.State != wait.Ready }) {
			s.err = err
		}
	}
	return err
}

// awaitGone waits for objects that belong to no step.
func (a awaiter) awaitGone(ctx context.Context, targets []*wait.Target) error {
	if !a.waiter.Enabled {
		return nil
	}
	return a.waiter.Await(ctx, targets...)
}

// removedLastFinalizer reports a write that lets an object that is being deleted go.
func removedLastFinalizer(o reconcile.Outcome) bool {
	return o.After != nil && o.After.GetDeletionTimestamp() != nil && len(o.Before.GetFinalizers()) > 0 && len(o.After.GetFinalizers()) == 0
}
