package k8s

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// batch is one task's work.
type batch struct {
	task       *ansible.Task
	options    *options
	client     *kube.Client
	reconciler *reconcile.Reconciler
	waiter     *wait.Waiter
	hidden     diff.Hidden
	selector   labels.Selector

	// steps are in the input's order.
	steps []*step
	// created and definitions are the objects that the task has made, and the CRDs that it has changed.
	created     []kube.Ref
	definitions []*definition
	pruned      []kube.Ref
	// recorded says that prune_set found its record, and so will find the members wherever they are.
	recorded bool
}

// step is one document, and what came of it.
type step struct {
	object *kube.Object
	attempt
	done     bool
	diffs    []*ansible.Diff
	targets  []*wait.Target
	duration *int
}

// attempt has one outcome, except for a delete by selector or of a whole kind.
type attempt struct {
	outcomes []reconcile.Outcome
	// note says why nothing was done.
	note string
	err  error
}

func (a attempt) changed() bool {
	return slices.ContainsFunc(a.outcomes, func(o reconcile.Outcome) bool { return o.Changed })
}

// run takes the steps in order, and stops at the first failure unless told to go on.
func (b *batch) run(ctx context.Context, steps []*step) error {
	ahead := &rehearsal{batch: b, steps: steps, calm: minRehearsal}
	for i, s := range steps {
		s.attempt = ahead.take(ctx, i)
		b.record(s)
		if !b.waiter.Together {
			_ = b.await(ctx, s) // the step gets the error
		}
		if s.duration != nil && *s.duration > 0 {
			ahead.attempts = nil // they were read before the wait
		}
		if err := b.tolerate(ctx, s.err); err != nil {
			return err
		}
	}
	b.settleDefinitions(ctx)
	if b.waiter.Together {
		return b.tolerate(ctx, b.await(ctx, steps...))
	}
	return nil
}

// tolerate makes a warning of a failure that continue_on_error passes over.
func (b *batch) tolerate(ctx context.Context, err error) error {
	if err == nil || !b.options.ContinueOnError || ctx.Err() != nil {
		return err
	}
	b.task.Warn("Going on after a failure: %s", err)
	return nil
}

func (b *batch) record(s *step) {
	s.done = true
	for _, outcome := range s.outcomes {
		s.diffs = append(s.diffs, outcome.Record(b.task, b.hidden))
		if !outcome.Changed || outcome.After == nil {
			continue
		}
		if outcome.Before == nil {
			b.created = append(b.created, outcome.Ref)
		}
		if crd := definitionIn(outcome.After); crd != nil {
			b.definitions = append(b.definitions, crd)
		}
	}
	if s.err == nil && b.options.State == "patched" && len(s.outcomes) == 1 && s.outcomes[0].After == nil {
		b.task.Warn("resource 'kind=%s,name=%s' was not found, and state: patched creates nothing.", s.outcomes[0].Ref.Kind, s.outcomes[0].Ref.Name)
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
			if outcome.Before != nil && (outcome.Method == reconcile.Deletion || released(outcome)) {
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
		s.duration = new(int(time.Since(started).Seconds()))
		if slices.ContainsFunc(s.targets, func(t *wait.Target) bool { return t.Verdict.State != wait.Ready }) {
			s.err = err
		}
	}
	return err
}

// released reports a write that removed the last finalizer of an object that is being deleted.
func released(o reconcile.Outcome) bool {
	return o.After != nil && o.After.GetDeletionTimestamp() != nil && len(o.Before.GetFinalizers()) > 0 && len(o.After.GetFinalizers()) == 0
}

// perform is one step for real, or in check mode as near to that as a dry run comes.
func (b *batch) perform(ctx context.Context, object *kube.Object) attempt {
	crd := b.freshDefinitionOf(object)
	if crd != nil && !b.task.CheckMode {
		if err := b.awaitServed(ctx, crd, object.GetAPIVersion(), servedTimeout); err != nil {
			return attempt{err: err}
		}
	}
	done := b.attempt(ctx, b.client, b.reconciler, object)
	if done.err != nil && b.task.CheckMode && b.options.State == "present" {
		return b.predict(object, crd, done)
	}
	return done
}
