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

// attempt carries out one document through the given client, real or dry. It records nothing.
func (b *batch) attempt(ctx context.Context, client *kube.Client, reconciler *reconcile.Reconciler, object *kube.Object) attempt {
	absent := b.options.State == "absent"
	if !absent && !b.selects(object) {
		where := ""
		if object.GetNamespace() != "" {
			where = ",namespace=" + object.GetNamespace()
		}
		return attempt{note: fmt.Sprintf("resource 'kind=%s,name=%s%s' filtered by label_selectors.", object.GetKind(), object.GetName(), where)}
	}
	resource, err := client.Find(ctx, object.GetAPIVersion(), object.GetKind())
	// No object of a kind that the cluster does not know can exist.
	if unknown, ok := errors.AsType[*kube.UnknownKindError](err); ok && absent && unknown.ServedAs == nil {
		if unknown.Similar != "" {
			b.task.Warn("Nothing was deleted, because the cluster has no kind %s. Did you mean %s?", unknown.Kind, unknown.Similar)
		}
		return attempt{}
	} else if err != nil {
		return attempt{err: err}
	}
	if absent {
		return b.remove(ctx, client, resource.RefOf(object))
	}
	outcome, err := reconciler.Present(ctx, b.refFor(resource, object), object)
	if err == nil && outcome.After != nil && outcome.After.GetDeletionTimestamp() != nil && b.options.State == "present" {
		b.task.Warn("%s is being deleted. Run the task again once it has gone.", outcome.Ref)
	}
	return attempt{outcomes: []reconcile.Outcome{outcome}, err: err}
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
		b.task.Warn("No %s was deleted: give a name, label_selectors or delete_all.", ref.Kind)
		return attempt{}
	case ref.Namespaced && ref.Namespace == "" && (!bySelector || b.options.DeleteAll):
		if !b.recorded {
			b.task.Warn("%s was not deleted: it is namespaced, and a delete never guesses the namespace. Set namespace.", ref)
		}
		return attempt{}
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
