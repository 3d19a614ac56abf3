package reconcile

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// Apply is Merge by server-side apply, as Options.FieldManager. Of Previous only the first counts.
//
// To the server, a patch and an apply under one name come from two managers. So the fields that this name has
// created or patched are first handed to its apply: they do not conflict, and those that desired lacks are removed.
func (r *Reconciler) Apply(ctx context.Context, ref kube.Ref, m Manifest, forceConflicts bool) (Outcome, error) {
	// An apply needs a name, and OpenShift's ProjectRequest can only be posted.
	if ref.Name == "" || ref.IsProjectRequest() {
		return r.Create(ctx, ref, m.Desired)
	}
	m, err := m.normalized(ref)
	if err != nil {
		return Outcome{Ref: ref}, err
	}
	applier := *r
	applier.ofManifest, applier.options.Apply = true, true
	applier.options.ServerSide = &ServerSide{FieldManager: r.options.FieldManager, ForceConflicts: forceConflicts}
	return applier.ensure(ctx, ref, m.Desired, func(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (Method, *kube.Object, error) {
		m, desired := m.ignoring(r.options.Ignored, ref, live), r.options.Ignored.asLive(ref, desired, live)
		if live != nil && m.isApplied(ref, live, r.options.FieldManager) {
			return MethodApply, live, nil
		}
		after, err := applier.applyWithOwnFields(ctx, ref, desired, live)
		if err == nil && live != nil {
			after, err = applier.removeDroppedStringData(ctx, ref, m.last(), desired, after)
		}
		return MethodApply, after, failed("apply", ref, err)
	})
}

// isApplied reports whether the manager's last write was an apply of this very manifest, and the object still holds all of it.
func (m Manifest) isApplied(ref kube.Ref, live *kube.Object, manager string) bool {
	used := func(operation metav1.ManagedFieldsOperationType) bool {
		return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == manager && entry.Operation == operation
		})
	}
	if !m.Unchanged || !used(metav1.ManagedFieldsOperationApply) || used(metav1.ManagedFieldsOperationUpdate) {
		return false
	}
	// A merge keeps what others have added to a dictionary, such as a selector, that an apply replaces whole.
	for _, entry := range nested.Maps(live.Object, "metadata", "managedFields") {
		if entry["manager"] != manager && entry["subresource"] != "status" && ownsWhole(nested.Map(entry, "fieldsV1"), m.Desired.Object) {
			return false
		}
	}
	m.TwoWay, m.Desired = false, m.withZeroValues()
	merged, err := m.mergeInto(ref, live)
	return err == nil && merged.changesNothing
}

// manifestBody is applyBody with the nulls, as Helm sends it: pods may need a key whose value a template left empty.
//
// Helm's apply overwrites another manager's key with one of stringData, in which the server sees no conflict. So such a key is left there.
func manifestBody(ref kube.Ref, desired, live *kube.Object, manager string) map[string]any {
	plain := map[string]any{}
	if live != nil && ref.Is("", "Secret") {
		for key, value := range nested.Map(desired.Object, "stringData") {
			if isOwnedByAnother(live, manager, "f:data", "f:"+key) {
				plain[key], desired = value, &kube.Object{Object: nested.Without(desired.Object, "stringData", key)}
			}
		}
	}
	body := AsStored(desired)
	dropPlaceholders(ref.Resource, body, kube.Content(live))
	if len(plain) > 0 {
		body["stringData"] = overlay(nested.Map(body, "stringData"), plain, nullIsStored)
	}
	return body
}

func (r *Reconciler) applyWithOwnFields(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (*kube.Object, error) {
	manager := r.options.FieldManager
	if live == nil {
		return r.applyOnServer(ctx, ref, desired, nil)
	}
	// This changes no value, so it may stay if the apply then fails.
	live, err := handOver(ctx, r.client, ref, live, manager, manager)
	if err != nil {
		return nil, err
	}
	return r.applyOnServer(ctx, ref, desired, live)
}

// last returns the first of Previous, or nil.
func (m Manifest) last() map[string]any {
	if len(m.Previous) == 0 {
		return nil
	}
	return m.Previous[0].Object
}

// removeDroppedStringData removes a Secret's keys that the manifest has dropped. Where another program applied
// them as stringData, no manager owns them in data, and so no apply removes them.
func (r *Reconciler) removeDroppedStringData(ctx context.Context, ref kube.Ref, previous map[string]any, desired, applied *kube.Object) (*kube.Object, error) {
	if !ref.Is("", "Secret") {
		return applied, nil
	}
	was, wanted := nested.Map(applicable(previous), "data"), nested.Map(applicable(desired.Object), "data")
	dropped := map[string]any{}
	for key := range nested.Map(previous, "stringData") {
		if value := nested.Get[any](applied.Object, "data", key); wanted[key] == nil && value != nil && value == was[key] {
			dropped[key] = nil
		}
	}
	if len(dropped) == 0 {
		return applied, nil
	}
	after, err := r.client.Patch(ctx, ref, types.MergePatchType, Pin(map[string]any{"data": dropped}, applied), r.writeOptions())
	if err != nil {
		return nil, halfDoneError{fmt.Errorf("it was applied, but the keys that it no longer has were not removed: %w", err)}
	}
	return after, nil
}

// forceOption names the option that sets ServerSide.ForceConflicts.
func (r *Reconciler) forceOption() string {
	if r.ofManifest {
		return "force_conflicts"
	}
	return "server_side_apply.force_conflicts"
}

func (r *Reconciler) conflictAdvice() string {
	return "set " + r.forceOption() + " to take those fields over, or drop them from the definition"
}
