package reconcile

import (
	"context"
	"maps"
	"slices"
	"sync"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// minListed is how many objects of one kind and namespace make a list cheaper than reading each.
const minListed = 32

func listingKey(ref kube.Ref) string { return ref.APIVersion() + " " + ref.String() }

// DryRunListed is DryRun for going through many objects at once, which it reads ahead by listing.
// The others, and those that the user may not list, are read singly as usual. What a list or such a
// read shows to be missing, r then creates without reading it again.
func (r *Reconciler) DryRunListed(ctx context.Context, refs []kube.Ref) *Reconciler {
	collections := map[string][]kube.Ref{}
	for _, ref := range refs {
		key := listingKey(ref.Ref(ref.Namespace, ""))
		collections[key] = append(collections[key], ref)
	}
	large := slices.DeleteFunc(slices.Collect(maps.Values(collections)), func(members []kube.Ref) bool { return len(members) < minListed })
	lists, complete := make([][]*kube.Object, len(large)), make([]bool, len(large))
	parallel.Each(len(large), parallel.Requests, func(i int) bool {
		// A collection far larger than the task is not worth reading to its end.
		first, enough := large[i][0], 4*len(large[i])
		objects, _, err := r.client.List(ctx, first.Ref(first.Namespace, ""), kube.Selector{Enough: enough})
		lists[i], complete[i] = objects, err == nil && len(objects) < enough
		return true
	})
	dry := r.DryRun()
	dry.listed, dry.missing, dry.recordsMissing = map[string]*kube.Object{}, r.missing, true
	for i, members := range large {
		for _, object := range lists[i] {
			dry.listed[listingKey(members[0].RefOf(object))] = object
		}
		for _, ref := range members {
			if complete[i] && dry.listed[listingKey(ref)] == nil {
				r.missing.Store(listingKey(ref), nil)
			}
		}
	}
	return dry
}

// earlierRead is what is known of an object without reading it. The zero value knows nothing.
type earlierRead struct {
	object *kube.Object
	// missing may be long out of date, so it holds only until a write fails.
	missing bool
}

// staleVersion is a resourceVersion that no object has. A server-side apply that is pinned to it
// creates a missing object, and meets a conflict if there is one.
const staleVersion = "1"

func (r *Reconciler) earlierRead(ref kube.Ref, desired *kube.Object) earlierRead {
	known := earlierRead{object: r.listed[listingKey(ref)]}
	switch {
	// Under OnlyExisting no write would follow, and so nothing would show that the object has appeared.
	case known.object != nil || r.options.OnlyExisting || desired.GetResourceVersion() != "":
	case r.client.IsDryRun():
		_, known.missing = r.missing.Load(listingKey(ref))
	default:
		_, known.missing = r.missing.LoadAndDelete(listingKey(ref))
	}
	return known
}

// Having returns a reconciler that starts from what its caller has read: the object, or nil for a missing one.
func (r *Reconciler) Having(ref kube.Ref, live *kube.Object) *Reconciler {
	informed := *r
	informed.listed, informed.missing = map[string]*kube.Object{listingKey(ref): live}, &sync.Map{}
	if live == nil {
		informed.missing.Store(listingKey(ref), nil)
	}
	return &informed
}
