package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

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
	var previous map[string]any
	if len(m.Previous) > 0 {
		previous = m.Previous[0].Object
	}
	applier := *r
	applier.ofManifest, applier.options.Apply = true, true
	applier.options.ServerSide = &ServerSide{FieldManager: r.options.FieldManager, ForceConflicts: forceConflicts}
	return applier.ensure(ctx, ref, m.Desired, func(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (Method, *kube.Object, error) {
		if live != nil && m.isApplied(ref, live, r.options.FieldManager) {
			return MethodApply, live, nil
		}
		after, err := applier.applyWithOwnFields(ctx, ref, previous, desired, live)
		if err == nil && live != nil {
			after, err = applier.removeDroppedStringData(ctx, ref, previous, desired, after)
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
	m.TwoWay, m.Desired = false, withZeroValues(ref, m.Desired)
	merged, err := m.mergeInto(ref, live)
	return err == nil && merged.changesNothing
}

// ownsWhole reports whether a set of fields, in the format of managedFields, has one of the value's dictionaries as a single field.
func ownsWhole(fields map[string]any, value any) bool {
	if len(fields) == 0 {
		return fields != nil && nested.Map(value) != nil
	}
	for step, inner := range fields {
		if field, named := strings.CutPrefix(step, "f:"); named && ownsWhole(nested.Map(inner), nested.Map(value)[field]) {
			return true
		}
		if strings.HasPrefix(step, "k:") && slices.ContainsFunc(nested.Get[[]any](value), func(item any) bool { return ownsWhole(nested.Map(inner), item) }) {
			return true
		}
	}
	return false
}

// manifestBody is applyBody with the nulls, as Helm sends it: pods may need a key whose value a template left empty.
func manifestBody(ref kube.Ref, desired, live *kube.Object) map[string]any {
	body := recordable(asStored(desired))
	dropPlaceholders(ref.Resource, body, content(live))
	return body
}

func (r *Reconciler) applyWithOwnFields(ctx context.Context, ref kube.Ref, previous map[string]any, desired, live *kube.Object) (*kube.Object, error) {
	if live == nil {
		return r.applyOnServer(ctx, ref, desired, nil)
	}
	manager := r.options.FieldManager
	handover, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(manager), manager)
	if err != nil {
		return nil, fmt.Errorf("cannot hand over the fields that %s has patched: %w", manager, err)
	}
	if handover == nil {
		return r.applyOnServer(ctx, ref, desired, live)
	}
	if r.client.IsDryRun() {
		return r.previewHandover(ctx, ref, previous, desired, live)
	}
	// This changes no value, so it may stay if the apply then fails.
	if live, err = r.client.Patch(ctx, ref, types.JSONPatchType, json.RawMessage(handover), r.writeOptions()); err != nil {
		return nil, err
	}
	return r.applyOnServer(ctx, ref, desired, live)
}

// previewHandover stands in for the handover and the apply that depends on it: an apply finds the conflicts
// with other managers, and a three-way merge shows the result.
func (r *Reconciler) previewHandover(ctx context.Context, ref kube.Ref, previous map[string]any, desired, live *kube.Object) (*kube.Object, error) {
	manager := r.options.FieldManager
	_, err := r.sendApply(ctx, ref, Pin(manifestBody(ref, desired, live), live), live)
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
		err = r.conflictsWithOthers(err)
	}
	// A value may be invalid only beside one that the real apply removes. The merge is refused for any other.
	if err != nil && !isInvalid(err) {
		return nil, err
	}
	was, wanted := versionsForHandover(ref, previous, desired, live, manager)
	return r.patchThreeWay(ctx, ref, was, wanted, live, live)
}

// versionsForHandover returns what a three-way merge needs to do as the apply would. That removes all that the manager
// alone owns and desired lacks, such as the fields of a failed revision, and no field of another's.
func versionsForHandover(ref kube.Ref, previous map[string]any, desired, live *kube.Object, manager string) (was, wanted map[string]any) {
	owned := ownedAlone(live, manager)
	was, wanted = deepCopy(applicable(previous)), applicable(withZeroValues(ref, desired).Object)
	dropTypedNulls(ref.Resource, was)
	keepShared(wanted, owned, live.Object)
	return overlay(owned, was, nullIsStored), wanted
}

// keepShared adds to wanted, empty, each dictionary that it lacks and that holds more than is owned. A merge would remove it whole.
func keepShared(wanted, owned, live map[string]any) {
	for field, value := range owned {
		part := nested.Map(value)
		if _, isSet := wanted[field]; !isSet && part != nil && !reflect.DeepEqual(value, live[field]) {
			wanted[field] = map[string]any{}
		}
		if inner := nested.Map(wanted, field); inner != nil {
			keepShared(inner, part, nested.Map(live, field))
		}
	}
}

// conflictsWithOthers returns the conflicts that remain after a handover, or nil.
func (r *Reconciler) conflictsWithOthers(refusal error) error {
	var causes []metav1.StatusCause
	var texts []string
	for _, cause := range causesOf(refusal) {
		if !namesAny(cause.Message, []string{r.options.FieldManager}) {
			causes, texts = append(causes, cause), append(texts, cause.Message+": "+cause.Field)
		}
	}
	if causes == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", apierrors.NewApplyConflict(causes, "Apply failed: "+strings.Join(texts, ", ")), r.conflictAdvice())
}

// ownedAlone returns the part of an object that no other manager has a share in. It takes lists whole.
func ownedAlone(live *kube.Object, manager string) map[string]any {
	var own, others map[string]any
	for _, entry := range live.GetManagedFields() {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal([]byte(entry.FieldsV1.String()), &fields) != nil {
			continue
		}
		if entry.Manager == manager {
			own = overlay(own, fields, nullRemoves)
		} else {
			others = overlay(others, fields, nullRemoves)
		}
	}
	return pickFields(live.Object, own, others)
}

// pickFields takes two sets of fields in the format of managedFields.
func pickFields(object, own, others map[string]any) map[string]any {
	picked := map[string]any{}
	for field, value := range object {
		mine, theirs := nested.Map(own, "f:"+field), nested.Map(others, "f:"+field)
		switch inner := nested.Map(value); {
		case mine == nil:
		case inner != nil && len(mine) > 0:
			if part := pickFields(inner, mine, theirs); len(part) > 0 {
				picked[field] = part
			}
		case theirs == nil:
			picked[field] = value
		}
	}
	return picked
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
	// A dry run would patch the stored object, which the apply has not changed.
	if r.client.IsDryRun() {
		preview := overlay(applied.Object, map[string]any{"data": dropped}, nullRemoves)
		if isZero(preview["data"]) {
			delete(preview, "data")
		}
		return &kube.Object{Object: preview}, nil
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
