package reconcile

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"kubego/internal/nested"
	"kubego/internal/openapi"
	"kubego/module_utils/kube"
)

// merged is what a Manifest makes of a live object.
type merged struct {
	result         map[string]any
	changesNothing bool
	// patch is nil if no merge patch leads to the result.
	patch     map[string]any
	patchType types.PatchType
}

// mergeInto sends no request.
func (m Manifest) mergeInto(ref kube.Ref, live *kube.Object) (out merged, err error) {
	out.result = live.Object
	versions := m.Previous
	if len(versions) == 0 {
		versions = []*kube.Object{{Object: map[string]any{}}}
	}
	for _, version := range versions {
		previous, desired := AsStored(version), AsStored(m.Desired)
		if m.NewTyped == nil && m.TwoWay && len(m.Previous) > 0 {
			out.patch, out.patchType = mergePatchBetween(previous, desired), types.MergePatchType
			out.result = overlay(out.result, out.patch, nullRemoves)
		} else if out, err = m.mergeThreeWay(ref, previous, desired, out.result); err != nil {
			return out, err
		}
	}
	if len(versions) > 1 {
		out.patch = nil
	}
	out.changesNothing = reflect.DeepEqual(out.result, live.Object)
	if !out.changesNothing && m.NewTyped != nil {
		result, stored := m.canonical(ref.Resource, out.result), m.canonical(ref.Resource, live.Object)
		out.changesNothing = result != nil && reflect.DeepEqual(result, stored)
	}
	if out.changesNothing {
		out.result = live.Object
	}
	return out, nil
}

func (m Manifest) mergeThreeWay(ref kube.Ref, previous, desired, live map[string]any) (out merged, err error) {
	m.keepFilled(ref, desired, live)
	// Without this, dropping the last key of stringData would remove all of data, with the keys of others.
	if _, given := desired["data"]; ref.Is("", "Secret") && !given && slices.ContainsFunc(m.Previous, hasStringData) {
		desired["data"] = map[string]any{}
	}
	// Dropping a placeholder from the manifest must not remove what a controller put in its place.
	eachPlaceholder(ref.Resource, previous, nil, func(p pair, field string) { delete(p.desired, field) })
	if m.NewTyped == nil {
		out.patch, err = createPatch(previous, desired, live, func(previous, desired, live []byte) ([]byte, error) {
			return jsonmergepatch.CreateThreeWayJSONMergePatch(previous, desired, live)
		})
		out.result, out.patchType = overlay(live, out.patch, nullRemoves), types.MergePatchType
		return out, err
	}
	meta := openapi.PatchMetaOf(m.NewTyped())
	versions := withoutRepeatedKeys(previous, desired, live)
	patch, err := createPatch(versions.previous, versions.desired, versions.live, func(previous, desired, live []byte) ([]byte, error) {
		return strategicpatch.CreateThreeWayMergePatch(previous, desired, live, meta, true)
	})
	if err != nil || len(patch)+len(versions.lists) == 0 {
		return merged{result: live}, err
	}
	if len(versions.lists) == 0 {
		out.patch, out.patchType = patch, types.StrategicMergePatchType
	}
	out.result, err = versions.result(live, patch, meta)
	return out, err
}

func hasStringData(secret *kube.Object) bool { return secret.Object["stringData"] != nil }

// keepFilled leaves what a controller has put in place of a placeholder, but not what the manifest itself had there before.
func (m Manifest) keepFilled(ref kube.Ref, desired, live map[string]any) {
	others := deepCopy(live)
	for _, previous := range m.Previous {
		eachPair(others, AsStored(previous), func(p pair) {
			if bundle, isText := p.live["caBundle"].(string); isText && p.desired["caBundle"] == bundle {
				delete(p.desired, "caBundle")
			}
		})
	}
	keepFilled(ref.Resource, desired, others, false)
}

// mergePatchBetween returns the JSON merge patch that turns before into after.
func mergePatchBetween(before, after map[string]any) map[string]any {
	patch := map[string]any{}
	for field := range before {
		if _, stays := after[field]; !stays {
			patch[field] = nil
		}
	}
	for field, value := range after {
		was, existed := before[field]
		if existed && reflect.DeepEqual(was, value) {
			continue
		}
		if patch[field] = value; nested.Map(was) != nil && nested.Map(value) != nil {
			patch[field] = mergePatchBetween(nested.Map(was), nested.Map(value))
		}
	}
	return patch
}

// listDefaults are what the server adds to the items of lists that a patch replaces whole, by "parent.field".
var listDefaults = map[string]any{
	"ports.protocol": "TCP", "rules.scope": "*", "subjects.apiGroup": "rbac.authorization.k8s.io", "fieldRef.apiVersion": "v1",
	"resourceRules.scope": "*", "excludeResourceRules.scope": "*", "resourceFieldRef.divisor": "0", "serviceAccountToken.expirationSeconds": int64(3600),
	"volumeClaimTemplates.apiVersion": "v1", "volumeClaimTemplates.kind": "PersistentVolumeClaim", "spec.volumeMode": "Filesystem", "status.phase": "Pending",
}

var defaultStrategy = map[string]any{"type": "RollingUpdate", "rollingUpdate": map[string]any{"maxSurge": "25%", "maxUnavailable": "25%"}}

// canonical returns a form that is equal for two objects which the server stores alike: `cpu: 0.5` is 500m, and `args: []` is nothing.
// It is nil for an object with a field that the Go type lacks or cannot hold.
func (m Manifest) canonical(resource kube.Resource, object map[string]any) map[string]any {
	typed := m.NewTyped()
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(nested.Without(object, "status"), typed, true)
	out, failure := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if cmp.Or(err, failure) != nil {
		return nil
	}
	// A patch removes those of a strategy's fields that the manifest lacks, and the server puts their defaults back.
	if strategy := nested.Map(out, "spec", "strategy"); resource.Is("apps", "Deployment") && strategy["type"] != "Recreate" {
		out = nested.With(out, overlay(defaultStrategy, strategy, nullRemoves), "spec", "strategy")
	}
	eachPair(out, nil, func(p pair) {
		for field, value := range p.desired {
			if usual, known := listDefaults[p.at.last()+"."+field]; known && p.inList && isTyped(resource, p.at) && value == usual {
				delete(p.desired, field)
			}
		}
	})
	return out
}
