package k8s

import (
	"cmp"
	"context"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// refuseProtected fails a task before its first write, if a step would delete or recreate a protected object.
// Any other failure is left for the step to meet in its turn, and with continue_on_error so is this one.
func (w *writer) refuseProtected(ctx context.Context, steps ...*step) error {
	if w.options.ContinueOnError || w.options.State != stateAbsent && !w.options.RecreateOnImmutable {
		return nil
	}
	refusals := make([]error, len(steps))
	parallel.Each(len(steps), parallel.Requests, func(i int) bool {
		if err := w.checkStep(kube.WithoutWebhookWait(ctx), steps[i]); reconcile.IsProtectedError(err) {
			refusals[i] = err
		}
		return refusals[i] == nil
	})
	return cmp.Or(refusals...)
}

func (w *writer) checkStep(ctx context.Context, s *step) error {
	ref, live := s.read.Found()
	switch absent := w.options.State == stateAbsent; {
	case absent && s.distinct && live != nil && w.selects(live):
		return reconcile.CheckDeletable(ctx, w.client, ref, live, w.options.DeleteOptions.request())
	case absent && !s.distinct, !absent && live != nil && reconcile.IsProtected(live):
		// Only a try shows what a selector matches, or that a change needs a new object.
		dry := w.client.DryRun()
		return w.attempt(ctx, dry, w.reconciler.Through(dry), s).err
	}
	return nil
}

// refuseProtectedMatches is refuseProtected for the objects that one step deletes.
func (w *writer) refuseProtectedMatches(ctx context.Context, client *kube.Client, resource kube.Resource, matches []*kube.Object) error {
	if w.options.ContinueOnError || len(matches) < 2 {
		return nil
	}
	refusals := make([]error, len(matches))
	parallel.Each(len(matches), parallel.Requests, func(i int) bool {
		refusals[i] = reconcile.CheckDeletable(ctx, client, resource.RefOf(matches[i]), matches[i], w.options.DeleteOptions.request())
		return refusals[i] == nil
	})
	return cmp.Or(refusals...)
}
