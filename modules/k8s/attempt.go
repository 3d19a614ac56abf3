package k8s

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// perform takes one step for real, or in check mode as near to that as a dry run comes.
func (b *batch) perform(ctx context.Context, object *kube.Object) attempt {
	own := declaring(b.changedCRDs, object)
	if own != nil && !b.task.CheckMode {
		if err := own.awaitServed(ctx, b.client, object.GetAPIVersion(), servedTimeout); err != nil {
			return attempt{err: err}
		}
	}
	done := b.attempt(ctx, b.client, b.reconciler, object)
	if done.err != nil && b.task.CheckMode && b.options.State == "present" && b.options.Subresource == "" {
		return b.predict(object, own, done)
	}
	return done
}

// dryRunFrom serves the lookahead.
func (b *batch) dryRunFrom(ctx context.Context, steps []*step, first int) func(step int) attempt {
	var listed []kube.Ref
	// Listing again after each write would make the work grow with the square of the input.
	if first == 0 && b.options.State != "absent" {
		listed = b.knownRefs(ctx, steps)
	}
	client, reconciler := b.client.DryRun(), b.reconciler.DryRunListed(ctx, listed)
	return func(i int) attempt { return b.attempt(ctx, client, reconciler, steps[i].object) }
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

// attempt carries out one document through the given client, real or dry. It records nothing.
func (b *batch) attempt(ctx context.Context, client *kube.Client, reconciler *reconcile.Reconciler, object *kube.Object) attempt {
	absent := b.options.State == "absent"
	if !absent && !b.options.PatchAll && !b.selects(object) {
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
	if absent {
		return b.remove(ctx, client, resource.RefOf(object))
	}
	outcome, err := reconciler.Present(ctx, b.refFor(resource, object), object)
	var done attempt
	if err == nil && outcome.After == nil {
		done = notPatched(outcome.Ref)
	}
	done.outcomes, done.err = []reconcile.Outcome{outcome}, err
	return done
}

func warned(format string, args ...any) attempt {
	return attempt{warnings: []string{fmt.Sprintf(format, args...)}}
}

func notPatched(ref kube.Ref) attempt {
	return warned("resource 'kind=%s,name=%s' was not found, and state: patched creates nothing.", ref.Kind, ref.Name)
}

// requireExisting fails a write to the subresource of a missing object, which only state: patched passes over.
func (b *batch) requireExisting(done attempt) attempt {
	if b.options.Subresource == "" || b.options.State != "present" || done.err != nil || len(done.outcomes) == 0 || done.outcomes[0].After != nil {
		return done
	}
	return attempt{err: fmt.Errorf("%s does not exist, so its %s subresource cannot be written; create it in an earlier task", done.outcomes[0].Ref, b.options.Subresource)}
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

func (b *batch) selects(object *kube.Object) bool {
	return b.selector.Matches(labels.Set(object.GetLabels()))
}

// refFor is where a definition is written.
func (b *batch) refFor(resource kube.Resource, object *kube.Object) kube.Ref {
	return resource.Ref(cmp.Or(object.GetNamespace(), b.client.Namespace), object.GetName())
}

func (b *batch) remove(ctx context.Context, client *kube.Client, ref kube.Ref) attempt {
	request := b.options.DeleteOptions.request()
	bySelector := ref.Name == "" && !b.selector.Empty()
	switch {
	case ref.Name == "" && !bySelector && !b.options.deletesAll(b.task):
		return warned("No %s was deleted: give a name, label_selectors or delete_all.", ref.Kind)
	case ref.Namespaced && ref.Namespace == "" && (!bySelector || b.options.DeleteAll):
		if b.recorded {
			return attempt{}
		}
		return warned("%s was not deleted: it is namespaced, and a delete never guesses the namespace. Set namespace.", ref)
	case ref.Name != "":
		outcome, err := reconcile.Absent(ctx, client, ref, b.selects, request)
		return attempt{outcomes: []reconcile.Outcome{outcome}, err: err}
	}
	objects, _, err := client.List(ctx, ref, kube.Selector{Labels: b.options.LabelSelectors})
	if err != nil {
		return attempt{err: fmt.Errorf("cannot list %s: %w", ref, err)}
	}
	var done attempt
	for _, object := range objects {
		outcome, err := reconcile.Delete(ctx, client, ref.RefOf(object), object, request)
		done.outcomes, done.err = append(done.outcomes, outcome), errors.Join(done.err, err)
		if err != nil && (!b.options.ContinueOnError || ctx.Err() != nil) {
			break
		}
	}
	return done
}
