package k8s

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"kubego/internal/openapi"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// longWait is a wait after which the dry runs from before it no longer describe the cluster.
const longWait = time.Second

// batch is one task's work.
type batch struct {
	task       *ansible.Task
	options    *options
	client     *kube.Client
	reconciler *reconcile.Reconciler
	waiter     *wait.Waiter
	hidden     diff.Hidden
	selector   labels.Selector
	earlier    *preview.Run
	schemas    openapi.Cache

	// steps are in the input's order.
	steps []*step
	// finished counts steps for progress.
	finished atomic.Int64

	created     []kube.Ref
	changedCRDs []*crd
	pruned      []kube.Ref
	// recorded says that prune_set found its record, and so will find the members wherever they are.
	recorded bool
}

// run takes the steps, and stops at the first failure unless told to go on.
func (b *batch) run(ctx context.Context, steps []*step) error {
	defer b.task.Progress(0, func(context.Context) string {
		return fmt.Sprintf("%d of %d objects done", b.finished.Load(), len(steps))
	})()
	write := b.runInOrder
	if b.options.Concurrency > 1 {
		write = b.runInStages
	}
	if err := write(ctx, steps); err != nil {
		return err
	}
	b.awaitChangedCRDs(ctx)
	if b.waiter.Together {
		return b.tolerate(ctx, b.await(ctx, steps...))
	}
	return nil
}

func (b *batch) runInOrder(ctx context.Context, steps []*step) error {
	ahead := b.lookahead(ctx, steps)
	for i, s := range steps {
		b.finish(ctx, s, ahead.next(i))
		b.record(s)
		if s.waited >= longWait {
			ahead.discard()
		}
		if err := b.tolerate(ctx, s.err); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) lookahead(ctx context.Context, steps []*step) *lookahead {
	return &lookahead{
		steps: len(steps), checkMode: b.task.CheckMode,
		dryRunFrom: func(first int) func(int) attempt { return b.dryRunFrom(ctx, steps, first) },
		perform:    func(i int) attempt { return b.perform(ctx, steps[i].object) },
	}
}

// finish puts its attempt on a step, and waits for it unless all steps are awaited together. It may
// run for several steps at once.
func (b *batch) finish(ctx context.Context, s *step, done attempt) {
	s.phase, s.attempt = attempted, b.requireExisting(b.afterEarlierTasks(ctx, s.object, b.afterOwnHolders(s.object, done)))
	if s.changed() {
		b.task.SetChanged()
	}
	if !b.waiter.Together {
		_ = b.await(ctx, s) // the step gets the error
	}
	b.finished.Add(1)
}

// tolerate makes a warning of a failure that continue_on_error passes over.
func (b *batch) tolerate(ctx context.Context, err error) error {
	if err == nil || !b.options.ContinueOnError || ctx.Err() != nil {
		return err
	}
	b.task.Warn("Going on after a failure: %s", err)
	return nil
}

// record puts a finished step's warnings, differences and new objects on the task and the batch.
func (b *batch) record(s *step) {
	for _, warning := range s.warnings {
		b.task.Warn("%s", warning)
	}
	for _, outcome := range s.outcomes {
		s.diffs = append(s.diffs, outcome.Record(b.task, b.hidden))
		if (s.err == nil || s.phase == awaited) && b.options.State != "absent" {
			outcome.WarnOfDropped(b.task, reconcile.Expectation{
				Definition: s.object.Object, Saved: s.saved, Patching: b.options.State == "patched",
				AllowUnknown: b.options.Validate != nil && !b.options.Validate.Strict,
			})
		}
		b.earlier.Note(outcome)
		if !outcome.Changed || outcome.After == nil {
			continue
		}
		if outcome.Before == nil {
			b.created = append(b.created, outcome.Ref)
		}
		if changed := crdIn(outcome.After); changed != nil {
			b.changedCRDs = append(b.changedCRDs, changed)
		}
	}
}

// await waits for the steps' objects together, and gives each step that is left unready the error.
func (b *batch) await(ctx context.Context, steps ...*step) error {
	if !b.waiter.Enabled || b.task.CheckMode {
		return nil
	}
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.err != nil || s.note != "" })
	var all []*wait.Target
	for _, s := range steps {
		for _, outcome := range s.outcomes {
			if outcome.Before != nil && (outcome.Method == reconcile.MethodDelete || removedLastFinalizer(outcome)) {
				s.targets = append(s.targets, &wait.Target{Ref: outcome.Ref, Object: outcome.Before})
			} else if outcome.After != nil && outcome.Ref.Name != "" {
				s.targets = append(s.targets, b.waiter.Targets(outcome.Ref, outcome.After)...)
			}
		}
		all = append(all, s.targets...)
	}
	started := time.Now()
	err := b.waiter.Await(ctx, all...)
	for _, s := range steps {
		s.phase, s.waited = awaited, time.Since(started)
		if slices.ContainsFunc(s.targets, func(t *wait.Target) bool { return t.Verdict.State != wait.Ready }) {
			s.err = err
		}
	}
	return err
}

// removedLastFinalizer reports a write that lets an object that is being deleted go.
func removedLastFinalizer(o reconcile.Outcome) bool {
	return o.After != nil && o.After.GetDeletionTimestamp() != nil && len(o.Before.GetFinalizers()) > 0 && len(o.After.GetFinalizers()) == 0
}
