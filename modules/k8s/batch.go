package k8s

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// longWait is a wait after which the dry runs from before it no longer describe the cluster.
const longWait = time.Second

// batch takes steps through the writer and the awaiter, one by one or in stages.
type batch struct {
	*invocation
	writer  *writer
	awaiter awaiter
	// crds are those of the input, whose kinds may not be served yet.
	crds []*crd
	// finished counts steps for progress.
	finished atomic.Int64
}

func newBatch(in *invocation, steps []*step) *batch {
	return &batch{invocation: in, writer: newWriter(in), crds: crdsIn(steps), awaiter: awaiter{waiter: in.waiter}}
}

// run takes the steps, and stops at the first failure unless told to go on.
func (b *batch) run(ctx context.Context, steps []*step) error {
	defer b.task.Progress(0, func(context.Context) string {
		return fmt.Sprintf("%d of %d objects done", b.finished.Load(), len(steps))
	})()
	b.writer.readAhead(ctx, steps)
	if len(steps) > 1 {
		if err := b.writer.refuseProtected(ctx, steps...); err != nil {
			return err
		}
	}
	write := b.runInOrder
	if b.options.Concurrency > 1 {
		write = b.runInStages
	}
	if err := write(ctx, steps); err != nil {
		return err
	}
	b.writer.awaitChangedCRDs(ctx)
	if b.waiter.Together {
		return b.tolerate(ctx, b.awaiter.await(ctx, steps...))
	}
	return nil
}

func (b *batch) runInOrder(ctx context.Context, steps []*step) error {
	ahead := b.lookahead(ctx, steps)
	for i, s := range steps {
		b.finish(ctx, s, ahead.next(i))
		b.writer.record(s)
		if s.waited >= longWait {
			ahead.discard()
		}
		if err := b.tolerate(ctx, s.err); err != nil {
			return err
		}
	}
	return nil
}

// runInStages writes each stage's steps side by side. After a failure it starts no more, and lets those under way end.
func (b *batch) runInStages(ctx context.Context, steps []*step) error {
	refs := make([]kube.Ref, len(steps))
	for i, s := range steps {
		ref, err := b.futureRef(ctx, s.object)
		// Without the kind, nothing says what the step depends on. In order, it fails in its turn.
		if err != nil && !kube.IsUnknownKind(err) {
			return b.runInOrder(ctx, steps)
		}
		refs[i] = ref
	}
	staged := b.order().stages(steps, refs)
	dryRuns := map[*step]attempt{}
	if all := slices.Concat(staged...); len(all) > 1 {
		standing, _ := b.lookahead(ctx, all).dryRunAhead(0, true)
		for i, done := range standing {
			dryRuns[all[i]] = done
		}
	}
	for _, stage := range staged {
		parallel.Each(len(stage), b.options.Concurrency, func(i int) bool {
			s := stage[i]
			done, stands := dryRuns[s]
			if !stands {
				done = b.writer.perform(ctx, s)
			}
			b.finish(ctx, s, done)
			return s.err == nil || b.options.ContinueOnError && ctx.Err() == nil
		})
		var failure error
		for _, s := range stage {
			b.writer.record(s)
			failure = cmp.Or(failure, b.tolerate(ctx, s.err))
			if s.waited >= longWait {
				clear(dryRuns)
			}
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

// futureRef also knows the kinds that the task's own CRDs will add.
func (b *batch) futureRef(ctx context.Context, object *kube.Object) (kube.Ref, error) {
	resource, err := b.client.Find(ctx, object.GetAPIVersion(), object.GetKind())
	if own := declaring(b.crds, object); own != nil && kube.IsUnknownKind(err) {
		resource, err = own.Resource, nil
	}
	return b.refFor(resource, object), err
}

func (b *batch) lookahead(ctx context.Context, steps []*step) *lookahead {
	return &lookahead{
		steps: len(steps), checkMode: b.task.CheckMode,
		dryRunFrom: func(first int) func(int) attempt { return b.writer.dryRunFrom(ctx, steps, first) },
		perform:    func(i int) attempt { return b.writer.perform(ctx, steps[i]) },
		forecast:   func(i int) reconcile.Forecast { return steps[i].forecast },
		follows: func(i int) bool {
			return b.task.CheckMode && (steps[i].mayDependOn(steps[:i]) || b.writer.needsEarlierWrites(steps[i]))
		},
	}
}

// finish puts its attempt on a step, and waits for it unless all steps are awaited together. It may
// run for several steps at once.
func (b *batch) finish(ctx context.Context, s *step, done attempt) {
	if done.dryRun != nil && b.task.CheckMode {
		done.dryRun.Commit()
	}
	s.phase, s.attempt = attempted, b.writer.requireExisting(done)
	if s.changed() {
		b.task.SetChanged()
	}
	if !b.waiter.Together {
		_ = b.awaiter.await(ctx, s) // the step gets the error
	}
	b.finished.Add(1)
}

// tolerate makes a warning of a failure that continue_on_error passes over.
func (b *batch) tolerate(ctx context.Context, err error) error {
	if err == nil || !b.options.ContinueOnError || ctx.Err() != nil {
		return err
	}
	b.task.Warn("Going on after a failure: %s", err)
	if b.task.CheckMode {
		b.task.SetChangesIncomplete()
	}
	return nil
}
