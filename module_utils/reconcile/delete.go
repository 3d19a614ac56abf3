package reconcile

import (
	"context"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/kube"
	"kubego/module_utils/retry"
)

// Absent deletes the object at ref, if there is one and selected, when given, accepts it.
func Absent(ctx context.Context, client *kube.Client, ref kube.Ref, selected func(*kube.Object) bool, options metav1.DeleteOptions) (Outcome, error) {
	return New(client, Options{}).Absent(ctx, ref, selected, options)
}

// Absent is the function of that name, but starts from the read that r was given.
func (r *Reconciler) Absent(ctx context.Context, ref kube.Ref, selected func(*kube.Object) bool, options metav1.DeleteOptions) (Outcome, error) {
	r.client.CheckReal(ref)
	known := r.read.of(ref)
	wanted := func(live *kube.Object) bool { return live != nil && (selected == nil || selected(live)) }
	var refusal error
	if known.stale && wanted(known.object) && options.Preconditions == nil {
		// The labels, the finalizers and the diff all come from the read, so its version must hold as well as its UID.
		pinned := options
		pinned.Preconditions = &metav1.Preconditions{UID: new(known.object.GetUID()), ResourceVersion: new(known.object.GetResourceVersion())}
		out, err := Delete(ctx, r.client, ref, known.object, pinned)
		switch outdated := apierrors.IsConflict(err) && !kube.IsDenial(err); {
		case err == nil && !out.Changed:
			return Outcome{Ref: ref, Method: MethodDelete}, nil
		case outdated && out.Changed:
			// After a fault the new version may be our own delete's, and a successor must stay.
			out, err = Delete(ctx, r.client, ref, known.object, options)
			out.Changed = true
			return out, err
		case out.Changed, kube.IsTimeout(err):
			return out, err
		case !outdated:
			refusal = err
		}
	}
	live, err := known.object, known.err
	if !known.made() || known.stale {
		live, err = r.client.GetIfExists(ctx, ref)
	}
	switch {
	case !wanted(live):
		return Outcome{Ref: ref, Method: MethodDelete}, failed("retrieve requested", ref, err)
	case refusal != nil && sameVersion(known.object, live):
		return Outcome{Ref: ref, Method: MethodDelete, Before: live, After: live}, refusal
	}
	return Delete(ctx, r.client, ref, live, options)
}

// Delete deletes the very object that was read as live, and never a successor of the same name.
// That also makes it safe to repeat after a fault. It refuses what CheckDeletable does.
func Delete(ctx context.Context, client *kube.Client, ref kube.Ref, live *kube.Object, options metav1.DeleteOptions) (Outcome, error) {
	out := Outcome{Ref: ref, Method: MethodDelete, Before: live, After: live}
	terminating := live.GetDeletionTimestamp() != nil
	if terminating && reflect.ValueOf(options).IsZero() {
		out.Response = live
		return out, nil
	}
	if err := CheckDeletable(ctx, client, ref, live, options); err != nil {
		return out, err
	}
	// The server's own default leaves the pods of a Job or a ReplicationController running. A finalizer
	// that asks for a policy still wins, since naming another would remove it.
	if options.PropagationPolicy == nil && !slices.ContainsFunc(live.GetFinalizers(), setsPropagation) {
		options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	}
	if (ref.IsNamespace() || ref.IsCRD()) && client.ListsChanges() {
		out.contents = describeContents(ctx, client, ref)
	}
	own := options.Preconditions == nil
	if own && live.GetUID() != "" {
		options.Preconditions = metav1.NewUIDPreconditions(string(live.GetUID()))
	}
	client.BaseOn(ref, live)
	for attempt := 0; ; attempt++ {
		response, err := client.Delete(ctx, ref, options)
		switch {
		case err == nil:
			out.Response, out.After = response, nil
			out.Changed = !terminating || changesDeletion(live, response)
			return out, nil
		case apierrors.IsNotFound(err), own && apierrors.IsConflict(err) && isGone(ctx, client, ref, live):
			// After a fault it was most likely our own request that removed it.
			out.After, out.Changed = nil, attempt > 0
			return out, nil
		}
		out.Changed = out.Changed || kube.MaybeWritten(err)
		again := kube.IsTransient(err) && !client.IsDryRun() || own && apierrors.IsConflict(err) && !kube.IsDenial(err)
		if !again || attempt >= maxRetries || retry.Sleep(ctx, retry.Backoff(attempt)) != nil {
			return out, failed("delete", ref, err)
		}
	}
}

func setsPropagation(finalizer string) bool {
	return finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
}

// changesDeletion reports whether deleting an object that was already terminating did anything.
func changesDeletion(live, response *kube.Object) bool {
	return !reflect.DeepEqual(live.GetDeletionGracePeriodSeconds(), response.GetDeletionGracePeriodSeconds()) ||
		!reflect.DeepEqual(live.GetFinalizers(), response.GetFinalizers())
}

func isGone(ctx context.Context, client *kube.Client, ref kube.Ref, object *kube.Object) bool {
	now, err := client.GetIfExists(ctx, ref)
	return err == nil && (now == nil || now.GetUID() != object.GetUID())
}
