package k8s

import (
	"context"
	"slices"

	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// minRehearsal is how many documents make dry runs side by side worth their cost, and how many
// unchanged ones in a row suggest that more will follow.
const minRehearsal = 6

// rehearsal runs stretches of steps ahead, as dry runs side by side. A converged run would otherwise
// spend its time waiting for one no-op after another.
type rehearsal struct {
	batch *batch
	steps []*step
	// attempts stand for the next steps.
	attempts []attempt
	// calm counts the latest steps in a row that neither wrote nor failed.
	calm int
}

// take gives step i's attempt: its dry run if that can stand for it, or else the real one.
func (r *rehearsal) take(ctx context.Context, i int) (done attempt) {
	if len(r.attempts) == 0 && r.calm >= minRehearsal && len(r.steps)-i >= minRehearsal {
		r.attempts = r.batch.rehearse(ctx, r.steps[i:], i == 0)
	}
	if len(r.attempts) == 0 {
		done = r.batch.perform(ctx, r.steps[i].object)
	} else if done, r.attempts = r.attempts[0], r.attempts[1:]; len(r.attempts) == 0 {
		r.calm = -1 // the next step is the one that ended the rehearsal
	}
	if r.calm++; done.err != nil || done.writes() && !r.batch.task.CheckMode {
		r.calm = 0
	}
	return done
}

// rehearse returns the dry runs that can stand for real ones: those up to the first that would
// write or fail, because a dry run says nothing of the time after a write.
func (b *batch) rehearse(ctx context.Context, steps []*step, first bool) []attempt {
	client, reconciler := b.client.DryRun(), b.reconciler.DryRun()
	// Listing again after each write would make the work grow with the square of the input.
	if first && b.options.State != "absent" {
		reconciler = b.reconciler.DryRunListed(ctx, b.knownRefs(ctx, steps))
	}
	attempts, usable := make([]attempt, len(steps)), make([]bool, len(steps)+1)
	parallel.Each(len(steps), parallel.Requests, func(i int) bool {
		attempts[i] = b.attempt(ctx, client, reconciler, steps[i].object)
		usable[i] = attempts[i].err == nil && (b.task.CheckMode || !attempts[i].writes())
		return usable[i]
	})
	end := slices.Index(usable, false)
	// A server that does not answer would only be waited for again.
	if end < len(steps) && kube.IsTimeout(attempts[end].err) {
		end++
	}
	return attempts[:end]
}

// writes also counts a difference in hidden fields, which is no change but must still be written.
func (a attempt) writes() bool {
	return slices.ContainsFunc(a.outcomes, func(o reconcile.Outcome) bool {
		return o.Changed || o.Before != nil && o.After != nil && diff.Changed(o.Before.Object, o.After.Object, nil)
	})
}

// knownRefs addresses the steps' objects up to the first whose kind cannot be found.
func (b *batch) knownRefs(ctx context.Context, steps []*step) []kube.Ref {
	var refs []kube.Ref
	for _, s := range steps {
		resource, err := b.client.Find(ctx, s.object.GetAPIVersion(), s.object.GetKind())
		if err != nil {
			break
		}
		refs = append(refs, b.refFor(resource, s.object))
	}
	return refs
}
