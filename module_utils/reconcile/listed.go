package reconcile

import (
	"context"

	"kubego/module_utils/kube"
)

// minListed is how many objects of one kind and namespace make a list cheaper than reading each.
const minListed = 32

func listingKey(ref kube.Ref) string { return ref.APIVersion() + " " + ref.String() }

// DryRunListed is DryRun for going through many objects at once, which it reads ahead by listing.
// What a list lacks, or the user may not list, is read singly as usual.
func (r *Reconciler) DryRunListed(ctx context.Context, refs []kube.Ref) *Reconciler {
	collections := map[string][]kube.Ref{}
	for _, ref := range refs {
		key := listingKey(ref.Ref(ref.Namespace, ""))
		collections[key] = append(collections[key], ref)
	}
	dry := r.DryRun()
	dry.listed = map[string]*kube.Object{}
	for _, members := range collections {
		if len(members) < minListed {
			continue
		}
		// A collection far larger than the task is not worth reading to its end.
		first := members[0]
		objects, _, _ := r.client.List(ctx, first.Ref(first.Namespace, ""), kube.Selector{Enough: 4 * len(members)})
		for _, object := range objects {
			dry.listed[listingKey(first.RefOf(object))] = object
		}
	}
	return dry
}

// Having returns a reconciler that starts from an object which its caller has just read. For nil it reads as usual.
func (r *Reconciler) Having(ref kube.Ref, live *kube.Object) *Reconciler {
	informed := *r
	informed.listed = map[string]*kube.Object{listingKey(ref): live}
	return &informed
}
