package reconcile

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// Reconciler brings objects to their definitions. It is safe for concurrent use.
type Reconciler struct {
	client  *kube.Client
	options Options
	schemas *schemas
	listed  map[string]*kube.Object
}

// Options say how an existing object is written. Without any, it is patched.
type Options struct {
	// MergeTypes are tried in order: strategic-merge, merge. Both, when empty.
	MergeTypes []string
	// Force replaces.
	Force bool
	// Apply merges three ways, on the server if ServerSide is set. It wins over Force.
	Apply      bool
	ServerSide *ServerSide
	// OnlyExisting leaves a missing object missing.
	OnlyExisting bool
	// Recreate, if set, allows deleting an object whose change is refused as immutable, and awaits its end.
	Recreate *wait.Waiter
	// FieldValidation is as in kube.WriteOptions.
	FieldValidation string
	// Hidden fields do not count as a change.
	Hidden diff.Hidden
}

// New returns a reconciler that writes through client.
func New(client *kube.Client, options Options) *Reconciler {
	return &Reconciler{client: client, options: options, schemas: &schemas{}}
}

// DryRun returns a reconciler that writes nothing.
func (r *Reconciler) DryRun() *Reconciler {
	return &Reconciler{client: r.client.DryRun(), options: r.options, schemas: r.schemas}
}

// Present creates or changes the object at ref, whose kind and namespace it takes over desired's.
func (r *Reconciler) Present(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	desired = addressed(ref, desired)
	if ref.Name == "" {
		return r.createUnnamed(ctx, ref, desired)
	}
	method := ""
	out, err := edit(ctx, r.client, ref, r.options.Hidden, r.listed[listingKey(ref)], func(live *kube.Object) (after *kube.Object, err error) {
		if live == nil && r.options.OnlyExisting {
			return nil, nil
		}
		method, after, err = r.write(ctx, ref, desired, live)
		// A version in the definition is the user's own lock.
		if apierrors.IsConflict(err) && desired.GetResourceVersion() != "" {
			err = Final(err)
		}
		return after, err
	})
	out.Method = method
	if isUndecodable(err) {
		err = r.nameTheField(ctx, ref, desired, err)
	}
	if fields := immutableFields(err); fields != nil && out.Before != nil {
		return r.recreate(ctx, out, desired, fields, err)
	}
	return out, err
}

func addressed(ref kube.Ref, desired *kube.Object) *kube.Object {
	out := &kube.Object{Object: withMetadata(desired.Object, func(map[string]any) {})}
	out.SetAPIVersion(ref.APIVersion())
	out.SetKind(ref.Kind)
	out.SetNamespace(ref.Namespace)
	return out
}

func (r *Reconciler) write(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (method string, after *kube.Object, err error) {
	switch {
	case r.options.Apply && r.options.ServerSide != nil:
		after, err = r.applyOnServer(ctx, ref, desired, live)
		return "apply", after, failed("apply", ref, err)
	case r.options.Apply:
		after, err = r.applyOnClient(ctx, ref, desired, live)
		return "apply", after, failed("apply", ref, err)
	case live == nil:
		after, err = r.create(ctx, ref, desired.Object)
		return "create", after, failed("create", ref, err)
	case r.options.Force:
		after, err = r.client.Update(ctx, ref, pinned(desired.Object, desired, live), r.writeOptions())
		return "replace", after, failed("replace", ref, err)
	case holds(live.Object, desired.Object):
		return "update", live, nil
	}
	after, err = r.patch(ctx, ref, pinned(desired.Object, desired, live), live)
	return "update", after, failed("patch", ref, err)
}

// pinned prefers a version that the definition gives.
func pinned(body map[string]any, desired, live *kube.Object) map[string]any {
	if desired.GetResourceVersion() != "" {
		return Pin(body, desired)
	}
	return Pin(body, live)
}

func (r *Reconciler) writeOptions() kube.WriteOptions {
	return kube.WriteOptions{FieldValidation: r.options.FieldValidation}
}

func (r *Reconciler) create(ctx context.Context, ref kube.Ref, body map[string]any) (*kube.Object, error) {
	// To the patch of the next run a null means "remove", so it must not be stored as an empty value now.
	if !r.options.Force {
		body = withoutNulls(body)
	}
	return r.client.Create(ctx, ref, unversioned(body), r.writeOptions())
}

func withoutNulls(fields map[string]any) map[string]any {
	out := make(map[string]any, len(fields))
	for key, value := range fields {
		if inner, ok := value.(map[string]any); ok {
			out[key] = withoutNulls(inner)
		} else if value != nil {
			out[key] = value
		}
	}
	return out
}

func unversioned(body map[string]any) map[string]any {
	return withMetadata(body, func(metadata map[string]any) { delete(metadata, "resourceVersion") })
}

// createUnnamed serves generateName and reviews. It is never repeated: each call makes another object.
func (r *Reconciler) createUnnamed(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	out := Outcome{Ref: ref, Method: "create"}
	if r.options.OnlyExisting {
		return out, failed("patch", ref, errors.New("a name is required"))
	}
	if r.options.Apply {
		return out, failed("apply", ref, errors.New("name is required to apply "+ref.APIVersion()+"."+ref.Kind))
	}
	created, err := r.create(ctx, ref, desired.Object)
	if err == nil {
		out.Ref.Name = created.GetName()
	}
	out.After, out.Changed = created, err == nil || kube.MaybeWritten(err)
	return out, failed("create", ref, err)
}
