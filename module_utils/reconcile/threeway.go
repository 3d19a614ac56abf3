package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// patchThreeWay sets what desired has, removes what only previous has, and keeps what others added.
// The write is pinned to lock's resourceVersion.
func (r *Reconciler) patchThreeWay(ctx context.Context, ref kube.Ref, previous, desired map[string]any, live, lock *kube.Object) (*kube.Object, error) {
	previous, desired = deepCopy(previous), r.asPatch(ref, desired, live.Object, nullIsStored)
	dropTypedNulls(ref.Resource, previous)
	// Dropping a placeholder from the definition must not remove what a controller put in its place.
	eachPlaceholder(ref.Resource, previous, nil, func(p pair, field string) { delete(p.desired, field) })
	keepOthersMetadata(ref.Resource, previous, desired)

	patch, err := createPatch(previous, desired, live.Object, func(previous, desired, live []byte) ([]byte, error) {
		return jsonmergepatch.CreateThreeWayJSONMergePatch(previous, desired, live)
	})
	if err != nil {
		return nil, err
	}
	if !isBuiltIn(ref.Resource) && hasNullData(ref.Resource, desired, nullIsStored) {
		target := overlay(overlay(live.Object, patch, nullRemoves), nested.Without(desired, "metadata"), nullIsStored)
		if reflect.DeepEqual(target, live.Object) {
			return live, nil
		}
		return r.patchTo(ctx, ref, Pin(target, lock), live)
	}
	replaces := replacesWhole(ref.Resource, desired, live.Object)
	if len(patch) == 0 && !replaces {
		return live, nil
	}
	schema, err := r.client.Schema(ctx, ref.Resource)
	if err != nil {
		return nil, fmt.Errorf("%w; a three-way merge needs it, and server_side_apply does not", err)
	}
	meta := schema.PatchMeta()
	if meta == nil {
		return r.client.Patch(ctx, ref, types.MergePatchType, Pin(patch, lock), r.writeOptions())
	}
	versions := withoutRepeatedKeys(previous, desired, live.Object)
	patch, err = createPatch(versions.previous, versions.desired, versions.live, func(previous, desired, live []byte) ([]byte, error) {
		return strategicpatch.CreateThreeWayMergePatch(previous, desired, live, meta, true)
	})
	if err != nil {
		return nil, err
	}
	patch = withWholeValue(ref.Resource, patch, desired)
	if len(patch)+len(versions.lists) == 0 {
		return live, nil
	}
	return r.sendStrategic(ctx, ref, versions, Pin(patch, lock), live)
}

// keepOthersMetadata matters when a definition drops its last label or annotation. The patch would
// then remove the whole dictionary, with what others have put in it.
func keepOthersMetadata(resource kube.Resource, previous, desired map[string]any) {
	eachPair(desired, previous, func(p pair) {
		if p.at.last() != "metadata" || p.replaced || !isTyped(resource, p.at) {
			return
		}
		for _, field := range []string{"annotations", "labels"} {
			if _, given := p.desired[field]; !given && nested.Map(p.live, field) != nil {
				p.desired[field] = map[string]any{}
			}
		}
	})
}

func createPatch(previous, desired, live map[string]any, create func(previous, desired, live []byte) ([]byte, error)) (patch map[string]any, err error) {
	var texts [3][]byte
	for i, version := range []map[string]any{previous, desired, live} {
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
