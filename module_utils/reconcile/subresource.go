package reconcile

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// CheckSubresource returns an error if the cluster does not serve a subresource for ref's kind, which must come
// from discovery. The server's own answer would be that the object is not found. No subresource is no error.
func CheckSubresource(ref kube.Ref, subresource string) error {
	if subresource == "" || slices.Contains(ref.Subresources, subresource) {
		return nil
	}
	advice := "only a Pod has it"
	switch {
	case subresource == "status" && isBuiltIn(ref.Resource):
		advice = "this kind has no status"
	case subresource == "status":
		advice = "its CRD declares none, so write the status without subresource"
	case subresource == "approval":
		advice = "only a CertificateSigningRequest has it"
	case subresource == "resize" && ref.Is("", "Pod"):
		advice = "that needs Kubernetes 1.33 or later. Change the resources in the pod's workload, which replaces the pod"
	}
	return fmt.Errorf("%s has no %s subresource on this cluster: %s", ref, subresource, advice)
}

// writeSubresource is a writer for an object that exists. Each of these subresources takes and returns the whole object.
func (r *Reconciler) writeSubresource(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (method Method, after *kube.Object, err error) {
	ref, desired = ref.Sub(r.options.Subresource), r.options.Ignored.asLive(ref, desired, live)
	switch {
	case r.options.Apply && r.options.ServerSide != nil:
		after, err = r.sendApply(ctx, ref, Pin(r.withoutOthersFields(ref, applyBody(ref, desired, live), live), lockOf(desired, live)), live)
		return MethodApply, after, failed("apply", ref, err)
	case ref.Subresource == "approval" && len(r.options.MergeTypes) == 0:
		after, err = r.updateApproval(ctx, ref, desired, live)
	default:
		after, err = r.patch(ctx, ref, desired, live)
	}
	return MethodUpdate, after, failed("patch", ref, err)
}

// updateApproval merges conditions by type. A patch would replace their list, and the server would then stamp
// them with a new time on every run. It also needs only the verb update, which is what an approver's role grants.
func (r *Reconciler) updateApproval(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (*kube.Object, error) {
	target := overlay(live.Object, desired.Object, nullRemoves)
	if asked := nested.Maps(desired.Object, "status", "conditions"); asked != nil {
		conditions := slices.Clone(nested.Get[[]any](live.Object, "status", "conditions"))
		for _, condition := range asked {
			sameType := func(other any) bool { return nested.Get[string](other, "type") == condition["type"] }
			if i := slices.IndexFunc(conditions, sameType); i >= 0 {
				conditions[i] = overlay(nested.Map(conditions[i]), condition, nullRemoves)
			} else {
				conditions = append(conditions, condition)
			}
		}
		target = nested.With(target, conditions, "status", "conditions")
	}
	if reflect.DeepEqual(target, live.Object) {
		return live, nil
	}
	return r.client.Update(ctx, ref, Pin(target, lockOf(desired, live)), r.writeOptions())
}

// warnOfUnwritten is warnOfFields for a write to a subresource, which ignores the rest of the object without a word.
func (o Outcome) warnOfUnwritten(task *ansible.Task, definition map[string]any, allowUnknown bool) {
	if names := o.droppedFields(task, definition, allowUnknown); names != nil {
		task.Warn("%s: the server did not store %s as asked. The %s subresource writes only its own part of the object, so change any other in a task without subresource.",
			o.Ref, nameFields(names), o.Subresource)
	}
}
