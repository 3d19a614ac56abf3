package k8s

import (
	"context"
	"slices"

	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

// predictor corrects the dry runs of check mode, which leave nothing behind for a later document or task to find.
type predictor struct {
	*invocation
	// created is what the task has created so far, or would have.
	created []kube.Ref
}

// correct returns a real attempt as it is.
func (p *predictor) correct(ctx context.Context, object *kube.Object, dry attempt) attempt {
	return p.afterEarlierTasks(ctx, object, p.afterOwnHolders(object, dry))
}

// afterOwnCreations answers for a document whose dry run failed only because an earlier document, being a dry
// run too, left no namespace, CRD or service account behind.
func (p *predictor) afterOwnCreations(object *kube.Object, own *crd, refused attempt) attempt {
	var ref kube.Ref
	switch {
	case kube.IsUnknownKind(refused.err) && own != nil:
		resource := own.Resource
		resource.Version = object.GroupVersionKind().Version
		ref = p.refFor(resource, object)
	case len(refused.outcomes) == 1 && refused.outcomes[0].Before == nil && p.lacksOnlyEarlierObject(refused.outcomes[0].Ref, refused.err):
		ref = refused.outcomes[0].Ref
	default:
		return refused
	}
	return attempt{outcomes: []reconcile.Outcome{preview.Creation(ref, object, p.options.Apply)}}
}

func (p *predictor) lacksOnlyEarlierObject(ref kube.Ref, err error) bool {
	return slices.ContainsFunc(p.created, func(created kube.Ref) bool {
		return preview.Misses(err, ref.Namespace, created) || preview.HolderTerminates(err) && preview.Holds(created, ref)
	})
}

// afterOwnHolders corrects the dry run of an object in a terminating Namespace, or of a terminating CRD's
// kind, which this task would create anew. The object would have gone with the old one.
func (p *predictor) afterOwnHolders(object *kube.Object, dry attempt) attempt {
	if !p.task.CheckMode || len(dry.outcomes) != 1 || p.options.State != statePresent || p.options.Subresource != "" {
		return dry
	}
	ref := dry.outcomes[0].Ref
	if dry.outcomes[0].Before != nil && slices.ContainsFunc(p.created, func(created kube.Ref) bool { return preview.Holds(created, ref) }) {
		return attempt{outcomes: []reconcile.Outcome{preview.Creation(ref, object, p.options.Apply)}}
	}
	return dry
}

// afterEarlierTasks corrects a document's dry run by what the earlier tasks of a --check run would have done.
func (p *predictor) afterEarlierTasks(ctx context.Context, object *kube.Object, dry attempt) attempt {
	if p.earlier.IsEmpty() || dry.note != "" {
		return dry
	}
	resource, err := p.earlier.Find(ctx, object.GetAPIVersion(), object.GetKind())
	if err != nil {
		return dry
	}
	if p.options.State == stateAbsent {
		return p.removeAfterEarlierTasks(ctx, resource.RefOf(object), dry)
	}
	tried := reconcile.Outcome{Ref: p.refFor(resource, object)}
	if len(dry.outcomes) == 1 {
		tried = dry.outcomes[0]
	}
	if err := reconcile.CheckSubresource(tried.Ref, p.options.Subresource); err != nil {
		return attempt{err: err}
	}
	how := reconcile.Options{Apply: p.options.Apply, OnlyExisting: p.options.onlyExisting()}
	outcome, err := p.earlier.Present(object, how, tried, dry.err)
	if err == nil && outcome.Before == nil && outcome.After != nil {
		if err = p.earlier.RefuseOrphan(outcome.Ref, p.created); err != nil {
			outcome = reconcile.Outcome{Ref: outcome.Ref}
		}
	}
	done := attempt{outcomes: []reconcile.Outcome{outcome}, err: err}
	if err == nil && outcome.After == nil {
		done.warnings = notPatched(outcome.Ref).warnings
	} else if outcome.After == tried.After {
		done.warnings = dry.warnings
	}
	return done
}

func (p *predictor) removeAfterEarlierTasks(ctx context.Context, ref kube.Ref, dry attempt) attempt {
	if dry.err != nil || ref.Namespaced && ref.Namespace == "" && len(dry.outcomes) == 0 {
		return dry
	}
	var done attempt
	for _, outcome := range dry.outcomes {
		if !p.earlier.Deletes(outcome.Ref) && outcome.Before != nil {
			done.outcomes = append(done.outcomes, outcome)
		}
	}
	// The labels of an object that would have been created are unknown, so a selector picks none.
	if p.selector.Empty() && (ref.Name != "" || p.options.deletesAll(p.task)) {
		for _, created := range p.earlier.CreatedIn(ref) {
			if (ref.Name == "" || ref.Name == created.Name) && p.earlier.IsPending(ctx, created) {
				done.outcomes = append(done.outcomes, p.earlier.Absent(ctx, reconcile.Outcome{Ref: created}))
			}
		}
	}
	if len(done.outcomes) == 0 {
		done.warnings = dry.warnings
		if ref.Name != "" {
			done.outcomes = []reconcile.Outcome{{Ref: ref, Method: reconcile.MethodDelete}}
		}
	}
	return done
}
