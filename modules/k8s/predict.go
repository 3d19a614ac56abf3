package k8s

import (
	"context"
	"slices"

	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

// predict answers for a document whose dry run failed only because an earlier document, being a dry
// run too, left no namespace, CRD or service account behind.
func (b *batch) predict(object *kube.Object, own *crd, refused attempt) attempt {
	var ref kube.Ref
	switch {
	case kube.IsUnknownKind(refused.err) && own != nil:
		resource := own.Resource
		resource.Version = object.GroupVersionKind().Version
		ref = b.refFor(resource, object)
	case len(refused.outcomes) == 1 && refused.outcomes[0].Before == nil && b.lacksOnlyEarlierObject(refused.outcomes[0].Ref, refused.err):
		ref = refused.outcomes[0].Ref
	default:
		return refused
	}
	return attempt{outcomes: []reconcile.Outcome{preview.Creation(ref, object, b.options.Apply)}}
}

func (b *batch) lacksOnlyEarlierObject(ref kube.Ref, err error) bool {
	return slices.ContainsFunc(b.created, func(created kube.Ref) bool { return preview.Misses(err, ref.Namespace, created) })
}

// afterOwnHolders corrects the dry run of an object in a terminating Namespace, or of a terminating CRD's
// kind, which this task would create anew. The object would have gone with the old one.
func (b *batch) afterOwnHolders(object *kube.Object, dry attempt) attempt {
	if !b.task.CheckMode || len(dry.outcomes) != 1 || b.options.State != "present" || b.options.Subresource != "" {
		return dry
	}
	ref := dry.outcomes[0].Ref
	if (dry.outcomes[0].Before != nil || preview.HolderTerminates(dry.err)) && slices.ContainsFunc(b.created, func(created kube.Ref) bool { return preview.Holds(created, ref) }) {
		return attempt{outcomes: []reconcile.Outcome{preview.Creation(ref, object, b.options.Apply)}}
	}
	return dry
}

// afterEarlierTasks corrects a document's dry run by what the earlier tasks of a --check run would have done.
func (b *batch) afterEarlierTasks(ctx context.Context, object *kube.Object, dry attempt) attempt {
	if b.earlier.IsEmpty() || dry.note != "" {
		return dry
	}
	resource, err := b.earlier.Find(ctx, object.GetAPIVersion(), object.GetKind())
	if err != nil {
		return dry
	}
	if b.options.State == "absent" {
		return b.removeAfterEarlierTasks(ctx, resource.RefOf(object), dry)
	}
	tried := reconcile.Outcome{Ref: b.refFor(resource, object)}
	if len(dry.outcomes) == 1 {
		tried = dry.outcomes[0]
	}
	if err := reconcile.CheckSubresource(tried.Ref, b.options.Subresource); err != nil {
		return attempt{err: err}
	}
	how := reconcile.Options{Apply: b.options.Apply, OnlyExisting: b.options.onlyExisting()}
	outcome, err := b.earlier.Present(object, how, tried, dry.err)
	if err == nil && outcome.Before == nil && outcome.After != nil {
		if err = b.earlier.RefuseOrphan(outcome.Ref, b.created); err != nil {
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

func (b *batch) removeAfterEarlierTasks(ctx context.Context, ref kube.Ref, dry attempt) attempt {
	if dry.err != nil || ref.Namespaced && ref.Namespace == "" && len(dry.outcomes) == 0 {
		return dry
	}
	var done attempt
	for _, outcome := range dry.outcomes {
		if !b.earlier.Deletes(outcome.Ref) && outcome.Before != nil {
			done.outcomes = append(done.outcomes, outcome)
		}
	}
	// The labels of an object that would have been created are unknown, so a selector picks none.
	if b.selector.Empty() && (ref.Name != "" || b.options.deletesAll(b.task)) {
		for _, created := range b.earlier.CreatedIn(ref) {
			if (ref.Name == "" || ref.Name == created.Name) && b.earlier.IsPending(ctx, created) {
				done.outcomes = append(done.outcomes, b.earlier.Absent(ctx, reconcile.Outcome{Ref: created}))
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
