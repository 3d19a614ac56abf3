package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// ServerSide is the server_side_apply option.
type ServerSide struct {
	// The name under which the server records the fields that this task owns.
	FieldManager string `opt:"field_manager,required"`
	// Whether to take over fields that another manager owns, rather than fail.
	ForceConflicts bool `opt:"force_conflicts" default:"false"`
	// Whether an object last written by client-side apply hands its fields to this manager, so that
	// those missing from the definition are removed. The definition must then be the whole object.
	// It takes the fields of kubectl's apply, kubernetes.core and kubego.core, on objects that have the last-applied annotation.
	Adopt bool `opt:"adopt" default:"false"`
}

// clientSideManagers are the names that kubectl, kubernetes.core and we write under.
var clientSideManagers = []string{"kubectl-client-side-apply", "OpenAPI-Generator", kube.FieldManager}

// serverSideBody is what an apply sends.
func (r *Reconciler) serverSideBody(ctx context.Context, ref kube.Ref, desired, live *kube.Object) map[string]any {
	body := applyBody(ref, desired, live)
	if r.ofManifest {
		body = manifestBody(ref, desired, live, r.options.FieldManager)
	}
	// The server drops a null from a field that a CRD declares, but not from an apply to an existing object.
	if !isBuiltIn(ref.Resource) && hasNullData(ref.Resource, body, nullIsStored) {
		schema, _ := r.client.Schema(ctx, ref.Resource) // without it, the server judges the nulls
		schema.DropUnsetNulls(body)
	}
	return r.withoutOthersFields(ref, body, live)
}

func (r *Reconciler) applyOnServer(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (*kube.Object, error) {
	body := r.serverSideBody(ctx, ref, desired, live)
	if live == nil {
		if desired.GetResourceVersion() == staleVersion {
			body = Pin(body, desired)
		}
		return r.sendApply(ctx, ref, body, nil)
	}
	if !r.options.ServerSide.Adopt || live.GetAnnotations()[diff.LastApplied] == "" {
		return r.applySwitching(ctx, ref, body, live, lockOf(desired, live))
	}
	managers := slices.Clone(clientSideManagers)
	for _, entry := range live.GetManagedFields() {
		if entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:`+diff.LastApplied+`"`) {
			managers = append(managers, entry.Manager)
		}
	}
	if !isPatchedBy(live, managers...) {
		return r.applySwitching(ctx, ref, body, live, lockOf(desired, live))
	}
	if version := desired.GetResourceVersion(); version != "" && version != live.GetResourceVersion() {
		return r.sendApply(ctx, ref, Pin(body, desired), live) // the server refuses it
	}
	// The handover is not made unless the apply will succeed.
	if _, err := r.DryRun().adopt(ctx, ref, body, live, managers); err != nil {
		return nil, err
	}
	return r.adopt(ctx, ref, body, live, managers)
}

// adopt hands the managers' fields to that of the apply, and then applies.
func (r *Reconciler) adopt(ctx context.Context, ref kube.Ref, body map[string]any, live *kube.Object, managers []string) (*kube.Object, error) {
	live, err := handOver(ctx, r.client, ref, live, r.options.ServerSide.FieldManager, managers...)
	if err != nil {
		return nil, err
	}
	after, err := r.applySwitching(ctx, ref, body, live, live)
	if err != nil && !r.client.IsDryRun() {
		return nil, halfDoneError{fmt.Errorf("its fields were handed over to %s, but then: %w", r.options.ServerSide.FieldManager, err)}
	}
	return after, err
}

// applyBody leaves out what the definition does not mean to own.
func applyBody(ref kube.Ref, desired, live *kube.Object) map[string]any {
	body := deepCopy(applicable(desired.Object))
	dropPlaceholders(ref.Resource, body, kube.Content(live))
	dropTypedNulls(ref.Resource, body)
	return body
}

// switchManager owns, for the moment between two requests, the fields that applySwitching patches.
const switchManager = kube.FieldManager + "-switch"

// applySwitching gets past a field that excludes one of the definition's, such as the server's default
// rollingUpdate beside type Recreate. An apply cannot remove what its manager does not own, so a patch
// makes the change, and its fields are then handed to the manager of the apply.
func (r *Reconciler) applySwitching(ctx context.Context, ref kube.Ref, body map[string]any, live, lock *kube.Object) (*kube.Object, error) {
	after, refusal := r.sendApply(ctx, ref, Pin(body, lock), live)
	if !isInvalid(refusal) {
		return after, refusal
	}
	patch := deepCopy(body)
	if !switchExclusive(ref.Resource, patch, live.Object) {
		return nil, refusal
	}
	patcher := *r
	patcher.options.FieldManager = switchManager
	preview, err := patcher.DryRun().strategicMergePatch(ctx, ref, Pin(patch, lock), live)
	if err != nil {
		return nil, err
	}
	// A patch takes fields from other managers unasked.
	if losers := managersThatLose(live, preview, r.options.ServerSide.FieldManager); losers != nil && !r.options.ServerSide.ForceConflicts {
		return nil, fmt.Errorf("%w; the field that stands in the way belongs to %s, so set %s to remove it",
			refusal, strings.Join(losers, ", "), r.forceOption())
	}
	if _, err := patcher.strategicMergePatch(ctx, ref, Pin(patch, lock), live); err != nil {
		return nil, err
	}
	out, err := Edit(ctx, r.client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			return nil, Final(errors.New("it was deleted meanwhile"))
		}
		live, err := handOver(ctx, r.client, ref, live, r.options.ServerSide.FieldManager, switchManager)
		if err != nil {
			return nil, err
		}
		return r.sendApply(ctx, ref, Pin(body, live), live)
	})
	if err != nil {
		return nil, halfDoneError{fmt.Errorf("it was patched to switch fields that exclude each other, but then: %w", err)}
	}
	return out.After, nil
}

// managersThatLose names the managers, other than own, whose fields differ after a write.
func managersThatLose(before, after *kube.Object, own string) (losers []string) {
	remaining := after.GetManagedFields()
	for _, entry := range before.GetManagedFields() {
		unchanged := slices.ContainsFunc(remaining, func(other metav1.ManagedFieldsEntry) bool {
			return other.Manager == entry.Manager && other.Operation == entry.Operation && other.FieldsV1.String() == entry.FieldsV1.String()
		})
		if !unchanged && entry.Manager != own && entry.Manager != switchManager {
			losers = append(losers, strconv.Quote(entry.Manager))
		}
	}
	return losers
}

func (r *Reconciler) sendApply(ctx context.Context, ref kube.Ref, body map[string]any, live *kube.Object) (*kube.Object, error) {
	options := r.writeOptions()
	options.FieldManager, options.Force = r.options.ServerSide.FieldManager, r.options.ServerSide.ForceConflicts
	after, err := r.client.Patch(ctx, ref, types.ApplyPatchType, body, options)
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
		advice := r.conflictAdvice()
		if !r.options.ServerSide.Adopt && !r.ofManifest && namesAny(err.Error(), clientSideManagers) {
			advice += "; to move on from a client-side apply, set server_side_apply.adopt"
		}
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	// On removing the last field of a dictionary that the definition keeps as {}, the server removes the
	// dictionary too, and likewise a list. The next apply would put it back: better now than as a change then.
	if err == nil && lostEmptied(nil, body, kube.Content(live), after.Object) {
		if again, err := r.client.Patch(ctx, ref, types.ApplyPatchType, unversioned(body), options); err == nil {
			return again, nil
		}
	}
	return after, err
}

// namesAny goes by a conflict's words, which alone say whose field it is.
func namesAny(conflict string, managers []string) bool {
	return slices.ContainsFunc(managers, func(name string) bool { return strings.Contains(conflict, `"`+name+`"`) })
}

// lostEmptied reports a dictionary or list that was sent empty, was not empty before, and is now gone.
func lostEmptied(at path, sent, before, after map[string]any) bool {
	for field, value := range sent {
		switch value.(type) {
		case map[string]any, []any:
			if isZero(value) && !isZero(before[field]) && after[field] == nil {
				return true
			}
		}
		if lostEmptied(at.with(field), nested.Map(value), nested.Map(before, field), nested.Map(after, field)) {
			return true
		}
		key, _ := itemKeyAt(at.with(field))
		list := nested.Maps(value)
		itemsBefore, itemsAfter := key.counterparts(list, nested.Maps(before, field)), key.counterparts(list, nested.Maps(after, field))
		for i, item := range list {
			if lostEmptied(at.with(field), item, itemsBefore[i], itemsAfter[i]) {
				return true
			}
		}
	}
	return false
}

func causesOf(err error) []metav1.StatusCause {
	if refused, ok := errors.AsType[*kube.APIError](err); ok && refused.Status().Details != nil {
		return refused.Status().Details.Causes
	}
	return nil
}
