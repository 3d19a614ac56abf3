package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

const (
	strategicMerge = "strategic-merge"
	jsonMerge      = "merge"
)

// asPatch returns the patch that a definition stands for.
func (r *Reconciler) asPatch(ref kube.Ref, desired, live map[string]any, meaning nullMeaning) map[string]any {
	patch := deepCopy(desired)
	keepFilled(ref.Resource, patch, live, r.options.OnlyExisting)
	pruneNulls(ref.Resource, patch, live, meaning)
	switchExclusive(ref.Resource, patch, live)
	return patch
}

// patch tries each merge type in turn. A custom resource answers a strategic merge with 415.
func (r *Reconciler) patch(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (*kube.Object, error) {
	mergeTypes := r.options.MergeTypes
	if len(mergeTypes) == 0 {
		mergeTypes = []string{strategicMerge, jsonMerge}
	}
	patch := r.asPatch(ref, withEncodedStringData(desired.Object), live.Object, r.nulls)
	if isNoOp(ref.Resource, mergeTypes[0], patch, live.Object) {
		return live, nil
	}
	patch = Pin(patch, lockOf(desired, live))
	var refusal error
	for _, mergeType := range mergeTypes {
		var after *kube.Object
		var err error
		switch {
		case mergeType == strategicMerge:
			after, err = r.strategicMergePatch(ctx, ref, patch, live)
		case isInvalid(refusal):
			return r.fallBack(ctx, ref, patch, live, refusal)
		default:
			after, err = r.mergePatch(ctx, ref, patch, live)
		}
		if !isInvalid(err) && kube.StatusCode(err) != http.StatusUnsupportedMediaType {
			return after, err
		}
		if !isInvalid(refusal) {
			refusal = err
		}
	}
	return nil, refusal
}

func isInvalid(err error) bool {
	return kube.StatusCode(err) == http.StatusUnprocessableEntity || repeatsNodePort(err)
}

// repeatsNodePort knows the 500 with which the server refuses two ports of a Service on one node port.
// A strategic merge makes those of a renumbered port.
func repeatsNodePort(err error) bool {
	return kube.StatusCode(err) == http.StatusInternalServerError && strings.Contains(err.Error(), "duplicate nodePort")
}

func (r *Reconciler) strategicMergePatch(ctx context.Context, ref kube.Ref, patch map[string]any, live *kube.Object) (*kube.Object, error) {
	if isBuiltIn(ref.Resource) {
		versions := withoutRepeatedKeys(nil, withWholeValue(ref.Resource, patch, patch), live.Object)
		return r.sendStrategic(ctx, ref, versions, versions.desired, live)
	}
	return r.client.Patch(ctx, ref, types.StrategicMergePatchType, patch, r.writeOptions())
}

// sendStrategic sends a pinned patch together with the lists that were merged apart from it.
func (r *Reconciler) sendStrategic(ctx context.Context, ref kube.Ref, versions *threeWay, patch map[string]any, live *kube.Object) (*kube.Object, error) {
	if len(versions.lists) == 0 {
		return r.client.Patch(ctx, ref, types.StrategicMergePatchType, patch, r.writeOptions())
	}
	// Even with "$patch: replace" the server would sort equal keys together, and the order of variables matters.
	schema, err := r.client.Schema(ctx, ref.Resource)
	if err == nil && schema.PatchMeta() == nil {
		err = errors.New("the server's OpenAPI does not describe this kind")
	}
	var target map[string]any
	if err == nil {
		target, err = versions.result(live.Object, patch, schema.PatchMeta())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot merge %s, in which a key repeats: %w", versions.lists[0].field, err)
	}
	return r.patchTo(ctx, ref, target, live)
}

func (r *Reconciler) mergePatch(ctx context.Context, ref kube.Ref, patch map[string]any, live *kube.Object) (*kube.Object, error) {
	if hasNullData(ref.Resource, patch, nullRemoves) {
		return r.patchTo(ctx, ref, overlay(live.Object, patch, nullRemoves), live)
	}
	return r.client.Patch(ctx, ref, types.MergePatchType, patch, r.writeOptions())
}

// patchTo makes live into target with a JSON patch, for what no merge patch can express. Target's
// metadata is always sent, since its resourceVersion pins the write.
func (r *Reconciler) patchTo(ctx context.Context, ref kube.Ref, target map[string]any, live *kube.Object) (*kube.Object, error) {
	pointer := func(field string) string { return "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(field) }
	var operations []map[string]any
	for _, field := range slices.Sorted(maps.Keys(target)) {
		if was, exists := live.Object[field]; field == "metadata" || !exists || !reflect.DeepEqual(was, target[field]) {
			operations = append(operations, map[string]any{"op": "add", "path": pointer(field), "value": target[field]})
		}
	}
	for field := range live.Object {
		if _, stays := target[field]; !stays {
			operations = append(operations, map[string]any{"op": "remove", "path": pointer(field)})
		}
	}
	return r.client.Patch(ctx, ref, types.JSONPatchType, operations, r.writeOptions())
}

// isNoOp reports whether live has every value of a patch to the letter, so that the patch need not be sent.
func isNoOp(resource kube.Resource, mergeType string, patch, live map[string]any) bool {
	// A MutatingAdmissionPolicy's variables are replaced whole, unlike those for which mergeKeys has a key.
	if mergeType != strategicMerge || !isBuiltIn(resource) || resource.Kind == "MutatingAdmissionPolicy" {
		return hasAll(nil, live, patch, false)
	}
	return hasAll(nil, live, patch, true) && !replacesWhole(resource, patch, live)
}

// withWholeValue gives a strategic merge patch all of desired's value for the dictionary that does not
// merge. The server takes that value as it is, and would store "" for a null in it.
func withWholeValue(resource kube.Resource, patch, desired map[string]any) map[string]any {
	at := replacedWhole(resource)
	if at == nil || nested.Map(desired, at...) == nil {
		return patch
	}
	return nested.With(patch, overlay(nil, nested.Map(desired, at...), nullRemoves), at...)
}

// replacesWhole reports whether a patch has a different value for the dictionary that does not merge.
func replacesWhole(resource kube.Resource, patch, live map[string]any) bool {
	at := replacedWhole(resource)
	return at != nil && nested.Map(patch, at...) != nil && !reflect.DeepEqual(nested.Map(patch, at...), nested.Map(live, at...))
}

// hasAll compares lists whole, or with strategic set, item by item where they have a merge key.
func hasAll(at path, live, patch map[string]any, strategic bool) bool {
	for field, value := range patch {
		have, here := live[field], at.with(field)
		inner, isMap := value.(map[string]any)
		key, merges := mergeKeyAt(here)
		switch {
		case isMap && nested.Map(have) != nil:
			if !hasAll(here, nested.Map(have), inner, strategic) {
				return false
			}
		case reflect.DeepEqual(have, value):
		case !strategic || !merges || !hasAllItems(here, key, have, value):
			return false
		}
	}
	return true
}

// hasAllItems wants the patch's items in the live list in the same order, since a patch also sets that.
func hasAllItems(at path, key mergeKey, live, patch any) bool {
	liveList, _ := itemsOf(live)
	list, plain := itemsOf(patch)
	if !plain || patch == nil {
		return false
	}
	if repeated := key.repeated(liveList, list); len(repeated) > 0 {
		return reflect.DeepEqual(key.merge(repeated, nil, list, liveList), live)
	}
	for _, item := range list {
		i := slices.IndexFunc(liveList, func(other map[string]any) bool { return key.of(other) == key.of(item) })
		if i < 0 || !hasAll(at, liveList[i], item, true) {
			return false
		}
		liveList = liveList[i+1:]
	}
	return true
}

func isUndecodable(err error) bool {
	return slices.ContainsFunc(causesOf(err), func(cause metav1.StatusCause) bool {
		return cause.Field == "patch" && !strings.Contains(cause.Message, "strict decoding error")
	})
}

// explainWrongType asks again as a dry merge patch, whose refusal names the field. Of a value with
// the wrong type in a strategic merge the server says only "unrecognized type: int32".
func (r *Reconciler) explainWrongType(ctx context.Context, ref kube.Ref, desired *kube.Object, vague error) error {
	_, err := r.client.DryRun().Patch(ctx, ref, types.MergePatchType, desired.Object, r.writeOptions())
	if !isUndecodable(err) {
		return vague
	}
	if r.options.Apply {
		return failed("apply", ref, err)
	}
	return failed("patch", ref, err)
}
