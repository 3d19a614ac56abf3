package reconcile

import (
	"context"

	"kubego/module_utils/kube"
)

// Restore, Merge and Apply write an object from a manifest that is stored elsewhere, as a Helm release's is.

// Restore creates the object, or sets what desired sets and removes nothing else. Desired's status is
// not written, and its nulls set nothing. With Apply and ServerSide it is a server-side apply.
func (r *Reconciler) Restore(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	desired, err := normalized(ref, desired)
	if err != nil {
		return Outcome{Ref: ref}, err
	}
	delete(desired.Object, "status")
	restorer := *r
	restorer.nulls, restorer.ofManifest = nullIsIgnored, true
	return restorer.converge(ctx, ref, desired, restorer.write)
}

// Replace creates the object, or replaces it if Options.Force is set. Unlike Present, it never recreates.
func (r *Reconciler) Replace(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	desired, err := normalized(ref, desired)
	if err != nil {
		return Outcome{Ref: ref}, err
	}
	return r.converge(ctx, ref, desired, r.write)
}

// Merge creates the object, or sets what desired has, removes what only previous has, and keeps what
// others added. Previous may be nil. It neither reads nor writes the last-applied annotation.
func (r *Reconciler) Merge(ctx context.Context, ref kube.Ref, previous, desired *kube.Object) (Outcome, error) {
	desired, err := normalized(ref, desired)
	if err == nil {
		previous, err = normalized(ref, &kube.Object{Object: content(previous)})
	}
	if err != nil {
		return Outcome{Ref: ref}, err
	}
	return r.converge(ctx, ref, desired, func(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (Method, *kube.Object, error) {
		if live == nil {
			created, err := r.create(ctx, ref, desired.Object)
			return MethodCreate, created, failed("create", ref, err)
		}
		after, err := r.patchThreeWay(ctx, ref, applicable(previous.Object), applicable(desired.Object), live, live)
		return MethodUpdate, after, failed("patch", ref, err)
	})
}
