package preview

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Stub is all that is known of an object that an earlier task would have created.
func Stub(ref kube.Ref) *kube.Object {
	object := &kube.Object{Object: map[string]any{"apiVersion": ref.APIVersion(), "kind": ref.Kind}}
	object.SetName(ref.Name)
	object.SetNamespace(ref.Namespace)
	return object
}

// Creation predicts a create that the server could not try.
func Creation(ref kube.Ref, desired *kube.Object, apply bool) reconcile.Outcome {
	// DeepCopy panics at the Go types that a module may put in a definition.
	after := &kube.Object{}
	if data, err := json.Marshal(desired.Object); err != nil || utiljson.Unmarshal(data, &after.Object) != nil {
		after = Stub(ref)
	}
	after.SetAPIVersion(ref.APIVersion())
	after.SetKind(ref.Kind)
	after.SetNamespace(ref.Namespace)
	if ref.Name != "" {
		after.SetName(ref.Name)
	}
	return reconcile.Outcome{Ref: ref, Method: method(reconcile.MethodCreate, apply), After: after, Changed: true}
}

func method(plain reconcile.Method, apply bool) reconcile.Method {
	if apply {
		return reconcile.MethodApply
	}
	return plain
}

// Change predicts setting top-level fields of a pending object. Their earlier values are unknown, so it counts as a change.
func (r *Run) Change(ref kube.Ref, fields map[string]any) reconcile.Outcome {
	r.task.Warn("An earlier task would create %s, so the server could not validate this change, which may prove to be none.", ref)
	after := Stub(ref)
	maps.Copy(after.Object, fields)
	return reconcile.Outcome{Ref: ref, Method: reconcile.MethodUpdate, Before: Stub(ref), After: after, Changed: true}
}

// Present corrects dry and err, which a dry run of reconcile's Present gave. Of how, only Apply and OnlyExisting matter.
func (r *Run) Present(desired *kube.Object, how reconcile.Options, dry reconcile.Outcome, err error) (reconcile.Outcome, error) {
	ref := dry.Ref
	if r.IsEmpty() || dry.Before != nil && !r.Deletes(ref) {
		return dry, err
	}
	_, lacks := r.lacking(ref, err)
	switch {
	case r.Creates(ref) && (err == nil || lacks || dry.Before != nil || kube.StatusCode(err) == http.StatusUnprocessableEntity):
		// The dry run was of a create, which needs fields that a patch may leave out.
		return r.update(ref, desired, how.Apply), nil
	case err != nil && dry.Before == nil && !lacks:
		return dry, err
	case how.OnlyExisting:
		return reconcile.Outcome{Ref: ref}, nil
	}
	if dry.Before != nil {
		r.task.Warn("An earlier task would delete %s, so the server could not validate creating it again.", ref)
	} else if !r.Excuses(ref, err) {
		return dry, err
	}
	return Creation(ref, desired, how.Apply), nil
}

func (r *Run) update(ref kube.Ref, desired *kube.Object, apply bool) reconcile.Outcome {
	after := Creation(ref, desired, apply).After
	stub := Stub(ref)
	out := reconcile.Outcome{Ref: ref, Before: stub, After: stub}
	// A definition that only names its object, as several roles may do for one Namespace, changes nothing.
	if len(after.Object) > len(stub.Object) || len(nested.Map(after.Object, "metadata")) > len(nested.Map(stub.Object, "metadata")) {
		out = r.Change(ref, after.Object)
	}
	out.Method = method(reconcile.MethodUpdate, apply)
	return out
}

// RefuseOrphan fails the creation of an object whose namespace or CRD would be gone, and is not among what the task itself created.
func (r *Run) RefuseOrphan(ref kube.Ref, own []kube.Ref) error {
	for _, holder := range holdersOf(ref) {
		if r.deleted[holder] && !r.creates(holder) && !slices.ContainsFunc(own, func(created kube.Ref) bool { return nameOf(created) == holder }) {
			return fmt.Errorf("Failed to create object: %s: an earlier task would delete %s; create that again first", ref, holder)
		}
	}
	return nil
}

// RefuseGone fails a change to an object that would be gone.
func (r *Run) RefuseGone(ref kube.Ref) error {
	if r.IsGone(ref) {
		return fmt.Errorf("%s not found: an earlier task would delete it", ref)
	}
	return nil
}

// Absent corrects the dry run of a delete.
func (r *Run) Absent(ctx context.Context, dry reconcile.Outcome) reconcile.Outcome {
	switch ref := dry.Ref; {
	case r.IsPending(ctx, ref):
		return reconcile.Outcome{Ref: ref, Method: reconcile.MethodDelete, Before: Stub(ref), Changed: true}
	case r.Deletes(ref):
		return reconcile.Outcome{Ref: ref, Method: reconcile.MethodDelete}
	}
	return dry
}
