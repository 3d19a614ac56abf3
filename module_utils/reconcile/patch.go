package reconcile

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
)

var patchTypes = map[string]types.PatchType{"strategic-merge": types.StrategicMergePatchType, "merge": types.MergePatchType}

// patch moves on to the next type after 415, which is how a custom resource refuses a strategic
// merge, and after 422, which renumbering a named Service port gets.
func (r *Reconciler) patch(ctx context.Context, ref kube.Ref, body map[string]any, live *kube.Object) (*kube.Object, error) {
	names := r.options.MergeTypes
	if len(names) == 0 {
		names = []string{"strategic-merge", "merge"}
	}
	var refusal error
	for _, name := range names {
		patch := body
		if name == "strategic-merge" {
			versions, err := disambiguate(nil, body, live.Object)
			if err != nil {
				return nil, err
			}
			patch = versions.markWhole(versions.wanted)
		}
		after, err := r.client.Patch(ctx, ref, patchTypes[name], patch, r.writeOptions())
		code := kube.StatusCode(err)
		if code != http.StatusUnsupportedMediaType && code != http.StatusUnprocessableEntity {
			return after, err
		}
		// A merge patch of a partial list fails for reasons of its own, which would hide the real one.
		if kube.StatusCode(refusal) != http.StatusUnprocessableEntity {
			refusal = err
		}
	}
	return nil, refusal
}

// holds reports whether live has every value of a patch to the letter, so that sending it could do
// nothing. Whether lists that differ at all would merge to the same is left to the server.
func holds(live, patch any) bool {
	fields, isMap := patch.(map[string]any)
	have, alsoMap := live.(map[string]any)
	if !isMap || !alsoMap {
		return reflect.DeepEqual(live, patch)
	}
	for key, value := range fields {
		if _, present := have[key]; value == nil && present || !holds(have[key], value) {
			return false
		}
	}
	return true
}

func isUndecodable(err error) bool {
	return slices.ContainsFunc(causesOf(err), func(cause metav1.StatusCause) bool {
		return cause.Field == "patch" && !strings.Contains(cause.Message, "strict decoding error")
	})
}

// nameTheField asks again as a dry merge patch. Of a value with the wrong type in a strategic merge
// the server says only "unrecognized type: int32".
func (r *Reconciler) nameTheField(ctx context.Context, ref kube.Ref, desired *kube.Object, vague error) error {
	_, err := r.client.DryRun().Patch(ctx, ref, types.MergePatchType, desired.Object, r.writeOptions())
	if !isUndecodable(err) {
		return vague
	}
	if r.options.Apply {
		return failed("apply", ref, err)
	}
	return failed("patch", ref, err)
}
