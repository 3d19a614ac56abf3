package reconcile

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// minListed is how many objects of one kind and namespace make a list cheaper than reading each.
const minListed = 32

// staleVersion is a resourceVersion that no object has. A server-side apply that is pinned to it
// creates a missing object, and meets a conflict if there is one.
const staleVersion = "1"

// Read is what a read of one object gave. The zero value stands for no read.
type Read struct {
	ref kube.Ref
	// object is nil for a missing one.
	object *kube.Object
	err    error
	// stale says that the object may have changed since. The read then holds only if a write that is pinned to it succeeds.
	stale bool
}

// Found returns the address that was read, and the object. That is nil if it is missing or could not be read.
func (read Read) Found() (kube.Ref, *kube.Object) { return read.ref, read.object }

func (read Read) made() bool { return read.ref.Name != "" }

func (read Read) missing() bool { return read.made() && read.object == nil && read.err == nil }

// of returns the read if it is of the object at ref.
func (read Read) of(ref kube.Ref) Read {
	if keyOf(read.ref) != keyOf(ref) {
		return Read{}
	}
	return read
}

func keyOf(ref kube.Ref) string { return ref.APIVersion() + " " + ref.String() }

// ReadAll reads objects side by side, many of one kind by a list if the user may list them. It passes
// over refs that have no name, and gives up on a server that does not answer.
func ReadAll(ctx context.Context, client *kube.Client, refs []kube.Ref) []Read {
	collections := map[string][]int{}
	for i, ref := range refs {
		if ref.Name != "" {
			key := keyOf(ref.Ref(ref.Namespace, ""))
			collections[key] = append(collections[key], i)
		}
	}
	reads := make([]Read, len(refs))
	large := slices.DeleteFunc(slices.Collect(maps.Values(collections)), func(members []int) bool { return len(members) < minListed })
	parallel.Each(len(large), parallel.Requests, func(c int) bool {
		// A collection far larger than the task is not worth reading to its end.
		first, enough := refs[large[c][0]], 4*len(large[c])
		objects, _, err := client.List(ctx, first.Ref(first.Namespace, ""), kube.Selector{Enough: enough})
		complete, named := err == nil && len(objects) < enough, map[string]*kube.Object{}
		for _, object := range objects {
			named[object.GetName()] = object
		}
		for _, i := range large[c] {
			if object := named[refs[i].Name]; object != nil || complete {
				reads[i] = Read{ref: refs[i], object: object}
			}
		}
		return true
	})
	parallel.Each(len(refs), parallel.Requests, func(i int) bool {
		if refs[i].Name == "" || reads[i].made() {
			return true
		}
		object, err := client.GetIfExists(ctx, refs[i])
		reads[i] = Read{ref: refs[i], object: object, err: err}
		return err == nil || apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
	})
	return reads
}

// Having returns a reconciler that starts from what its caller has just read: the object, or nil for a missing one.
func (r *Reconciler) Having(ref kube.Ref, live *kube.Object) *Reconciler {
	return r.WithFreshRead(Read{ref: ref, object: live})
}

// WithFreshRead returns a reconciler that takes a read for its own. Nothing may have been written since.
func (r *Reconciler) WithFreshRead(read Read) *Reconciler {
	informed := *r
	informed.read = read
	return &informed
}

// WithStaleRead returns a reconciler that pins its first write to a read of any age. If that write is
// refused, or none seems needed, it reads the object again.
func (r *Reconciler) WithStaleRead(read Read) *Reconciler {
	// Only a real write proves a read true, and only by its version. A terminating object is awaited rather than written.
	if read.err != nil || r.client.IsDryRun() || r.options.Subresource != "" ||
		read.object != nil && (read.object.GetResourceVersion() == "" || read.object.GetDeletionTimestamp() != nil) {
		read = Read{}
	}
	read.stale = read.made()
	return r.WithFreshRead(read)
}

// sameVersion reports whether both exist, and nothing was written between the two reads.
func sameVersion(a, b *kube.Object) bool {
	return a != nil && b != nil && a.GetUID() == b.GetUID() && a.GetResourceVersion() == b.GetResourceVersion()
}
