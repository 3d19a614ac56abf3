package reconcile

import (
	"context"
	"encoding/json"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// Reconciler brings objects to their definitions. It is safe for concurrent use.
type Reconciler struct {
	client  *kube.Client
	options Options
	// read takes the place of the first read of its object.
	read Read
	// nulls is what a null does in a plain patch.
	nulls nullMeaning
	// ofManifest says that the definition is from a stored manifest, whose user lacks the options of k8s.
	ofManifest bool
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
	// Subresource is written in place of the object: status, approval, resize or ephemeralcontainers. It needs
	// OnlyExisting, and cannot go with Force, Recreate or an Apply on the client.
	Subresource string
	// Waiter awaits the end of an object that is to be created anew. Without it, one that is being deleted is written like any other.
	Waiter *wait.Waiter
	// Recreate allows deleting an object whose change is refused as immutable. It needs Waiter.
	Recreate bool
	// FieldValidation is as in kube.WriteOptions.
	FieldValidation string
	// Hidden is as for diff.Changed.
	Hidden diff.Hidden
	// Ignored are left as they are in an existing object.
	Ignored Ignored
	// FieldManager is recorded in place of our own name. ServerSide has its own.
	FieldManager string
}

// New returns a reconciler that writes through client.
func New(client *kube.Client, options Options) *Reconciler {
	client.Hide(options.Hidden)
	return &Reconciler{client: client, options: options}
}

// DryRun returns a reconciler that writes nothing, through a new client of kube.Client.DryRun.
func (r *Reconciler) DryRun() *Reconciler { return r.Through(r.client.DryRun()) }

// Through returns a reconciler with the same options and another client.
func (r *Reconciler) Through(client *kube.Client) *Reconciler {
	other := *r
	other.client, other.read = client, Read{}
	// A real wait for the end of an object that only a dry run has deleted would never end.
	if r.options.Waiter != nil {
		other.options.Waiter = new(*r.options.Waiter)
		other.options.Waiter.Client = client
	}
	return &other
}

// Present creates or changes the object at ref, whose kind and namespace it takes over desired's.
func (r *Reconciler) Present(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	desired, err := normalized(ref, desired)
	if err != nil {
		return Outcome{Ref: ref}, err
	}
	if err := CheckSubresource(ref, r.options.Subresource); err != nil {
		return Outcome{Ref: ref}, err
	}
	if ref.Name != "" && r.options.Subresource != "" {
		return r.converge(ctx, ref, desired, r.writeSubresource)
	}
	if ref.Name == "" && !ref.IsProjectRequest() {
		return r.createUnnamed(ctx, ref, desired)
	}
	if ref.IsProjectRequest() {
		return r.requestProject(ctx, ref, desired)
	}
	out, err := r.ensure(ctx, ref, desired, r.write)
	if r.options.Apply && r.options.ServerSide == nil {
		err = explainTooLarge(desired, err)
	}
	if ref.IsProject() && apierrors.IsForbidden(err) && out.Before == nil && !r.options.OnlyExisting {
		return r.requestInPlaceOfProject(ctx, ref, desired, err)
	}
	if fields := immutableFields(err); fields != nil && out.Before != nil {
		return r.recreate(ctx, out, desired, fields, err)
	}
	return out, err
}

// PresentBy is Present for a caller that makes its own requests, as for Edit. Desired is what write would create.
func (r *Reconciler) PresentBy(ctx context.Context, ref kube.Ref, desired *kube.Object, write Write) (Outcome, error) {
	return r.ensure(ctx, ref, desired, func(_ context.Context, _ kube.Ref, _, live *kube.Object) (Method, *kube.Object, error) {
		after, err := write(live)
		if live == nil {
			return MethodCreate, after, err
		}
		return MethodUpdate, after, err
	})
}

// writer sends what makes live, which is nil for a missing object, into desired.
type writer func(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (method Method, after *kube.Object, err error)

// converge reads the object and writes it, again if need be.
func (r *Reconciler) converge(ctx context.Context, ref kube.Ref, desired *kube.Object, write writer) (Outcome, error) {
	method, known := Method(""), r.read.of(ref)
	// A write that is pinned to the definition's own version proves nothing about the read.
	if desired.GetResourceVersion() != "" && (known.stale || known.missing()) {
		known = Read{}
	}
	sent := desired
	if known.missing() && !r.client.IsDryRun() {
		sent = desired.DeepCopy()
		sent.SetResourceVersion(staleVersion)
	}
	out, err := edit(ctx, r.client, ref, r.options.Hidden, known, func(live *kube.Object) (after *kube.Object, err error) {
		if live == nil && r.options.OnlyExisting {
			sent = desired
			return nil, nil
		}
		method, after, err = write(ctx, ref, sent, live)
		sent = desired // any further attempt follows a read
		// A version in the definition is the user's own lock.
		if apierrors.IsConflict(err) && desired.GetResourceVersion() != "" {
			err = Final(err)
		}
		return after, err
	})
	out.Method, out.Subresource = method, r.options.Subresource
	if isUndecodable(err) {
		err = r.explainWrongType(ctx, ref.Sub(r.options.Subresource), desired, err)
	}
	return out, err
}

// normalized returns a private copy of a definition, in the types that the server's answers have, and
// with ref's kind and namespace.
func normalized(ref kube.Ref, desired *kube.Object) (*kube.Object, error) {
	out := &kube.Object{}
	data, err := json.Marshal(withMetadata(desired.Object, func(map[string]any) {}))
	if err == nil {
		err = utiljson.Unmarshal(data, &out.Object)
	}
	if err != nil {
		return nil, failed("encode", ref, err)
	}
	out.SetAPIVersion(ref.APIVersion())
	out.SetKind(ref.Kind)
	out.SetNamespace(ref.Namespace)
	dropBareMetadata(ref.Resource, out.Object)
	return out, nil
}

// deepCopy copies a value that was decoded from JSON.
func deepCopy[T any](value T) T {
	copied, _ := runtime.DeepCopyJSONValue(value).(T)
	return copied
}

func (r *Reconciler) write(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (method Method, after *kube.Object, err error) {
	given, desired := desired, r.options.Ignored.asLive(ref, desired, live)
	switch {
	case r.options.Apply && r.options.ServerSide != nil:
		after, err = r.applyOnServer(ctx, ref, desired, live)
		return MethodApply, after, failed("apply", ref, err)
	case r.options.Apply:
		after, err = r.applyOnClient(ctx, ref, r.options.Ignored.Cut(ref, given.Object), desired, live)
		return MethodApply, after, failed("apply", ref, err)
	case live == nil:
		after, err = r.create(ctx, ref, desired.Object)
		return MethodCreate, after, failed("create", ref, err)
	case r.options.Force:
		after, err = r.replace(ctx, ref, desired, live)
		return MethodReplace, after, failed("replace", ref, err)
	}
	after, err = r.patch(ctx, ref, desired, live)
	return MethodUpdate, after, failed("patch", ref, err)
}

// lockOf returns the object whose resourceVersion pins a write: the definition if it has one.
func lockOf(desired, live *kube.Object) *kube.Object {
	if desired.GetResourceVersion() != "" {
		return desired
	}
	return live
}

func (r *Reconciler) writeOptions() kube.WriteOptions {
	return kube.WriteOptions{FieldValidation: r.options.FieldValidation, FieldManager: r.options.FieldManager}
}

func (r *Reconciler) create(ctx context.Context, ref kube.Ref, definition map[string]any) (*kube.Object, error) {
	return r.client.Create(ctx, ref, creatable(ref, definition), r.writeOptions())
}

func creatable(ref kube.Ref, definition map[string]any) map[string]any {
	body := deepCopy(unversioned(definition))
	dropTypedNulls(ref.Resource, body)
	return body
}

func (r *Reconciler) replace(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (*kube.Object, error) {
	body := deepCopy(desired.Object)
	keepFilled(ref.Resource, body, live.Object, false)
	dropTypedNulls(ref.Resource, body)
	return r.client.Update(ctx, ref, Pin(body, lockOf(desired, live)), r.writeOptions())
}

func unversioned(body map[string]any) map[string]any {
	return withMetadata(body, func(metadata map[string]any) { delete(metadata, "resourceVersion") })
}

// createUnnamed serves generateName and reviews. It is never repeated: each call makes another object.
func (r *Reconciler) createUnnamed(ctx context.Context, ref kube.Ref, desired *kube.Object) (Outcome, error) {
	out := Outcome{Ref: ref, Method: MethodCreate}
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
