package k8s

import (
	"context"
	"errors"
	"fmt"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// writer carries out single documents, for real or as dry runs, and records what came of them.
type writer struct {
	*invocation
	reconciler  *reconcile.Reconciler
	changedCRDs []*crd
	// hasRecord says that prune_set found its record, and so will find the members wherever they are.
	hasRecord bool
}

func newWriter(in *invocation) *writer {
	o := in.options
	return &writer{invocation: in, reconciler: reconcile.New(in.client, reconcile.Options{
		MergeTypes: o.MergeType, Force: o.Force, Apply: o.Apply, ServerSide: o.ServerSideApply,
		OnlyExisting: o.onlyExisting(), Subresource: o.Subresource, FieldValidation: o.Validate.directive(), Hidden: in.hidden,
		Waiter: in.waiter, Recreate: o.RecreateOnImmutable, Ignored: in.ignored,
	})}
}

// perform takes one step.
func (w *writer) perform(ctx context.Context, s *step) attempt {
	object := s.object
	own := declaring(w.changedCRDs, object)
	if own != nil {
		if err := own.awaitServed(ctx, w.client, object.GetAPIVersion(), servedTimeout); err != nil {
			return attempt{err: err}
		}
	}
	reconciler := w.reconciler
	// A changed CRD may give its objects new defaults, with no new version.
	if own == nil {
		reconciler = reconciler.WithStaleRead(s.read)
	}
	return w.attempt(ctx, w.client, reconciler, s)
}

// dryRunFrom serves the lookahead.
func (w *writer) dryRunFrom(ctx context.Context, steps []*step, first int) func(step int) attempt {
	ctx = kube.WithoutWebhookWait(ctx)
	return func(i int) attempt {
		client := w.client.DryRun()
		dry := w.reconciler.Through(client)
		// A dry run may stand for its step, so after the first step it needs a read of its own.
		if first == 0 {
			dry = dry.WithFreshRead(steps[i].read)
		}
		done := w.attempt(ctx, client, dry, steps[i])
		done.dryRun = client
		return done
	}
}

// attempt carries out one document through the given client, real or dry. It records nothing.
func (w *writer) attempt(ctx context.Context, client *kube.Client, reconciler *reconcile.Reconciler, s *step) attempt {
	object, absent := s.object, w.options.State == stateAbsent
	if !absent && !w.options.PatchAll && !w.selects(object) {
		return filteredOut(object)
	}
	resource, err := client.Find(ctx, object.GetAPIVersion(), object.GetKind())
	// No object of a kind that the cluster does not know can exist.
	if unknown, ok := errors.AsType[*kube.UnknownKindError](err); ok && absent && unknown.ServedAs == nil {
		if unknown.Similar != "" {
			return warned("Nothing was deleted, because the cluster has no kind %s. Did you mean %s?", unknown.Kind, unknown.Similar)
		}
		return attempt{}
	} else if err != nil {
		return attempt{err: err}
	}
	if s.vaulted {
		kube.HideValues(w.task, resource.RefOf(object))
	}
	if absent {
		return w.remove(ctx, client, reconciler, resource.RefOf(object))
	}
	ref := w.refFor(resource, object)
	stamp, err := w.stamp(ctx, client, ref, object)
	if err != nil {
		return attempt{key: stamp.Key, err: err}
	}
	outcome, err := reconciler.Present(ctx, ref, stamp.On(object))
	var done attempt
	if err == nil && outcome.After == nil {
		done = notPatched(outcome.Ref)
	}
	done.outcomes, done.key, done.err = []reconcile.Outcome{outcome}, stamp.Key, err
	return done
}

func warned(format string, args ...any) attempt {
	return attempt{warnings: []string{fmt.Sprintf(format, args...)}}
}

func notPatched(ref kube.Ref) attempt {
	return warned("resource 'kind=%s,name=%s' was not found, and state: patched creates nothing.", ref.Kind, ref.Name)
}

// requireExisting fails a write to the subresource of a missing object, which only state: patched passes over.
func (w *writer) requireExisting(done attempt) attempt {
	if w.options.Subresource == "" || w.options.State != statePresent || done.err != nil || len(done.outcomes) == 0 || done.outcomes[0].After != nil {
		return done
	}
	return attempt{err: fmt.Errorf("%s does not exist, so its %s subresource cannot be written; create it in an earlier task", done.outcomes[0].Ref, w.options.Subresource)}
}

// filteredOut is the attempt of a definition that label_selectors leave out.
func filteredOut(object *kube.Object) (done attempt) {
	if object.GetName()+object.GetGenerateName() == "" {
		done = warned("No %s was written: unless state is absent, label_selectors choose among the task's definitions, not among the cluster's objects. "+
			"To patch every match, set state: patched and patch_all: true.", object.GetKind())
	}
	where := ""
	if object.GetNamespace() != "" {
		where = ",namespace=" + object.GetNamespace()
	}
	done.note = fmt.Sprintf("resource 'kind=%s,name=%s%s' filtered by label_selectors.", object.GetKind(), object.GetName(), where)
	return done
}

func (w *writer) remove(ctx context.Context, client *kube.Client, reconciler *reconcile.Reconciler, ref kube.Ref) attempt {
	request := w.options.DeleteOptions.request()
	bySelector := ref.Name == "" && !w.selector.Empty()
	switch {
	case ref.Name == "" && !bySelector && !w.options.deletesAll(w.task):
		return warned("No %s was deleted: give a name, label_selectors or delete_all.", ref.Kind)
	case ref.Namespaced && ref.Namespace == "" && (!bySelector || w.options.DeleteAll):
		if w.hasRecord {
			return attempt{}
		}
		return warned("%s was not deleted: it is namespaced, and a delete never guesses the namespace. Set namespace.", ref)
	case ref.Name != "":
		outcome, err := reconciler.Absent(ctx, ref, w.selects, request)
		return attempt{outcomes: []reconcile.Outcome{outcome}, err: err}
	}
	objects, err := client.ListToWrite(ctx, ref, kube.Selector{Labels: w.options.LabelSelectors})
	if err != nil {
		return attempt{err: fmt.Errorf("cannot list %s: %w", ref, err)}
	}
	if err := w.refuseProtectedMatches(ctx, client, ref.Resource, objects); err != nil {
		return attempt{err: err}
	}
	var done attempt
	for _, object := range objects {
		outcome, err := reconcile.Delete(ctx, client, ref.RefOf(object), object, request)
		done.outcomes, done.err = append(done.outcomes, outcome), errors.Join(done.err, err)
		if err != nil && (!w.options.ContinueOnError || ctx.Err() != nil) {
			break
		}
	}
	return done
}

// record puts a finished step's warnings and differences on the task, and notes its CRDs for later steps.
func (w *writer) record(s *step) {
	for _, warning := range s.warnings {
		w.task.Warn("%s", warning)
	}
	s.key.Record(w.task, nil)
	for _, outcome := range s.outcomes {
		s.diffs = append(s.diffs, outcome.Record(w.task, w.hidden))
		if (s.err == nil || s.phase == awaited) && w.options.State != stateAbsent {
			outcome.WarnOfDropped(w.task, reconcile.Expectation{
				Definition: w.ignored.Cut(outcome.Ref, s.object.Object), Saved: s.saved, Patching: w.options.State == statePatched,
				AllowUnknown: w.options.Validate != nil && !w.options.Validate.Strict,
			})
		}
		if !outcome.Changed || outcome.After == nil {
			continue
		}
		if changed := crdIn(outcome.After); changed != nil {
			w.changedCRDs = append(w.changedCRDs, changed)
		}
	}
}
