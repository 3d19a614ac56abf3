package reconcile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
)

// applyOnClient merges three ways, as kubectl apply does: what the last-applied annotation has and
// the definition no longer has is removed, and what others added stays. Recorded is for that annotation.
func (r *Reconciler) applyOnClient(ctx context.Context, ref kube.Ref, recorded map[string]any, desired, live *kube.Object) (*kube.Object, error) {
	wanted := applicable(desired.Object)
	annotation, err := json.Marshal(recordable(recorded))
	if err != nil {
		return nil, err
	}
	if live == nil {
		return r.create(ctx, ref, annotated(wanted, string(annotation)))
	}
	previous, err := lastApplied(ref, live)
	if err != nil {
		return nil, err
	}
	// Tools spell the same JSON differently, and rewriting it would be a change.
	if reflect.DeepEqual(previous, applicable(recorded)) {
		annotation = []byte(live.GetAnnotations()[diff.LastApplied])
		if isBuiltIn(ref.Resource) {
			return r.reapply(ctx, ref, wanted, live, lockOf(desired, live))
		}
	}
	return r.patchThreeWay(ctx, ref, previous, annotated(wanted, string(annotation)), live, lockOf(desired, live))
}

// lastApplied is empty for an object that was never applied.
func lastApplied(ref kube.Ref, live *kube.Object) (map[string]any, error) {
	previous, text := map[string]any{}, live.GetAnnotations()[diff.LastApplied]
	if text == "" {
		return previous, nil
	}
	if err := utiljson.Unmarshal([]byte(text), &previous); err != nil {
		return nil, fmt.Errorf("its %s annotation is not JSON; remove the annotation", diff.LastApplied)
	}
	dropBareMetadata(ref.Resource, previous)
	return applicable(previous), nil
}

// reapply is the three-way merge of a definition that was also the last applied. That removes
// nothing, so the definition is itself the patch, and the server's OpenAPI need not be fetched.
func (r *Reconciler) reapply(ctx context.Context, ref kube.Ref, desired map[string]any, live, lock *kube.Object) (*kube.Object, error) {
	patch := r.asPatch(ref, desired, live.Object, nullIsStored)
	addRetainKeys(ref.Resource, patch, live.Object)
	if isNoOp(ref.Resource, strategicMerge, patch, live.Object) {
		return live, nil
	}
	return r.strategicMergePatch(ctx, ref, Pin(patch, lock), live)
}

// retainsKeys has the dictionaries, by "parent.field", in which an apply keeps only the fields that it names.
var retainsKeys = []string{"spec.volumes", "spec.resourceClaims", "spec.strategy"}

// addRetainKeys adds the directive by which a three-way merge removes the other fields of those dictionaries.
func addRetainKeys(resource kube.Resource, patch, live map[string]any) {
	eachPair(patch, live, func(p pair) {
		retains := len(p.at) > 1 && slices.Contains(retainsKeys, p.at[len(p.at)-2]+"."+p.at.last())
		if !retains || p.replaced || p.at.last() == "strategy" && !resource.Is("apps", "Deployment") {
			return
		}
		var named []any
		for _, field := range slices.Sorted(maps.Keys(p.desired)) {
			if p.desired[field] != nil {
				named = append(named, field)
			}
		}
		hasOthers := slices.ContainsFunc(slices.Collect(maps.Keys(p.live)), func(field string) bool { return p.desired[field] == nil })
		if named != nil && hasOthers {
			p.desired["$retainKeys"] = named
		}
	})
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
	return withEncodedStringData(recordable(definition))
}

// withEncodedStringData leaves a Secret whose fields have the wrong types for the server to refuse.
func withEncodedStringData(definition map[string]any) map[string]any {
	plain := nested.Map(definition, "stringData")
	encoded, isMap := definition["data"].(map[string]any)
	if definition["kind"] != "Secret" || definition["apiVersion"] != "v1" || plain == nil || !isMap && definition["data"] != nil {
		return definition
	}
	data := map[string]any{}
	maps.Copy(data, encoded)
	for key, value := range plain {
		if text, isText := value.(string); isText {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		} else if value != nil {
			return definition
		} else if data[key] == nil {
			data[key] = nil
		}
	}
	return nested.With(nested.Without(definition, "stringData"), data, "data")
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
