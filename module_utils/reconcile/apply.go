package reconcile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// applyOnClient merges three ways, as kubectl apply does: what the last-applied annotation has and
// the definition no longer has is removed, and what others added stays.
func (r *Reconciler) applyOnClient(ctx context.Context, ref kube.Ref, desired, live *kube.Object) (*kube.Object, error) {
	wanted := applicable(desired.Object)
	annotation, err := json.Marshal(recordable(desired.Object))
	if err != nil {
		return nil, err
	}
	if live == nil {
		return r.create(ctx, ref, annotated(wanted, string(annotation)))
	}
	previous := map[string]any{}
	if text := live.GetAnnotations()[diff.LastApplied]; text != "" {
		if err := utiljson.Unmarshal([]byte(text), &previous); err != nil {
			return nil, fmt.Errorf("its %s annotation is not JSON; remove the annotation", diff.LastApplied)
		}
		// Tools spell the same JSON differently, and rewriting it would be a change.
		if previous = applicable(previous); reflect.DeepEqual(previous, wanted) {
			annotation = []byte(text)
		}
	}
	// With the annotation on both sides, dropping the last of the user's annotations spares other people's.
	kind, patch, err := r.threeWay(ctx, ref, annotated(previous, ""), annotated(wanted, string(annotation)), live.Object)
	if err != nil || len(patch) == 0 {
		return live, err
	}
	return r.client.Patch(ctx, ref, kind, pinned(patch, desired, live), r.writeOptions())
}

func (r *Reconciler) threeWay(ctx context.Context, ref kube.Ref, previous, wanted, live map[string]any) (types.PatchType, map[string]any, error) {
	patch, err := diffThreeWays(previous, wanted, live, func(previous, wanted, live []byte) ([]byte, error) {
		return jsonmergepatch.CreateThreeWayJSONMergePatch(previous, wanted, live)
	})
	if err != nil || len(patch) == 0 {
		return "", nil, err
	}
	meta, err := r.schemas.mergeKeys(ctx, r.client, ref.Resource)
	if err != nil || meta == nil {
		return types.MergePatchType, patch, err
	}
	versions, err := disambiguate(previous, wanted, live)
	if err != nil {
		return "", nil, err
	}
	patch, err = diffThreeWays(versions.previous, versions.wanted, versions.live, func(previous, wanted, live []byte) ([]byte, error) {
		return strategicpatch.CreateThreeWayMergePatch(previous, wanted, live, meta, true)
	})
	return types.StrategicMergePatchType, versions.markWhole(patch), err
}

func diffThreeWays(previous, wanted, live map[string]any, create func(previous, wanted, live []byte) ([]byte, error)) (patch map[string]any, err error) {
	var texts [3][]byte
	for i, version := range []map[string]any{previous, wanted, live} {
		if texts[i], err = json.Marshal(version); err != nil {
			return nil, err
		}
	}
	data, err := create(texts[0], texts[1], texts[2])
	if err != nil {
		return nil, fmt.Errorf("cannot merge the definition with the object: %w", err)
	}
	err = utiljson.Unmarshal(data, &patch)
	return patch, err
}

// recordable is a definition as the last-applied annotation holds it.
func recordable(definition map[string]any) map[string]any {
	return withMetadata(definition, func(metadata map[string]any) {
		for _, key := range []string{"resourceVersion", "managedFields", "creationTimestamp", "generation"} {
			delete(metadata, key)
		}
		if metadata["namespace"] == "" {
			delete(metadata, "namespace")
		}
		annotations, isMap := metadata["annotations"].(map[string]any)
		if !isMap && metadata["annotations"] != nil {
			return
		}
		annotations = maps.Clone(annotations)
		delete(annotations, diff.LastApplied)
		if metadata["annotations"] = annotations; len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	})
}

// applicable also moves a Secret's stringData into data, where the server keeps it: otherwise a key
// dropped from it would never be removed.
func applicable(definition map[string]any) map[string]any {
	out := recordable(definition)
	plain, _, err := unstructured.NestedStringMap(out, "stringData")
	encoded, isMap := out["data"].(map[string]any)
	if out["kind"] != "Secret" || out["apiVersion"] != "v1" || plain == nil || err != nil || !isMap && out["data"] != nil {
		return out
	}
	data := map[string]any{}
	maps.Copy(data, encoded)
	for key, value := range plain {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	out["data"] = data
	delete(out, "stringData")
	return out
}

func annotated(object map[string]any, lastApplied string) map[string]any {
	return withMetadata(object, func(metadata map[string]any) {
		own, isMap := metadata["annotations"].(map[string]any)
		if !isMap && metadata["annotations"] != nil {
			return // for the server to refuse
		}
		annotations := map[string]any{diff.LastApplied: lastApplied}
		maps.Copy(annotations, own)
		metadata["annotations"] = annotations
	})
}
