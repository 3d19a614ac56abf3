// Package drift finds and restores the live objects that differ from a release's stored manifest.
package drift

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/sdk"
	"kubego/module_utils/helm/internal/valuemap"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/wait"
)

const (
	releaseNameAnnotation      = "meta.helm.sh/release-name"
	releaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
	crdTimeout                 = time.Minute
)

var (
	asHelm = kube.WriteOptions{FieldManager: sdk.FieldManager}
	// notDrift moves by itself between a read and a dry run.
	notDrift = diff.Hidden{{"status"}, {"metadata", "managedFields"}}
)

// Drift is how one live object departs from the manifest.
type Drift struct {
	Ref kube.Ref
	// Live is nil for an object that was deleted. Restored is what a repair makes of it.
	Live, Restored *kube.Object

	wanted    *kube.Object
	patchType types.PatchType
	patch     json.RawMessage
}

// Detect compares a revision's objects with the live ones, and writes nothing. Beside an error it returns what it did find.
func Detect(ctx context.Context, target sdk.Target, deployed *release.Release) ([]Drift, error) {
	objects, err := manifests.Parse(deployed.Manifest)
	if err != nil {
		return nil, err
	}
	target.Redactor.AddObjects(objects...)
	found, errs := make([]*Drift, len(objects)), make([]error, len(objects))
	parallel.Each(len(objects), parallel.Requests, func(i int) bool {
		found[i], errs[i] = inspect(ctx, target, owned(target, objects[i]))
		return true
	})
	var drifts []Drift
	for _, one := range found {
		if one != nil {
			drifts = append(drifts, *one)
		}
	}
	return drifts, cmp.Or(errs...)
}

// Repair restores the objects in order, and returns those that it changed, also beside an error.
func Repair(ctx context.Context, cluster *sdk.Cluster, drifts []Drift) (repaired []Drift, err error) {
	for _, found := range drifts {
		if err := restore(ctx, cluster, &found); err != nil {
			return repaired, fmt.Errorf("cannot restore %s: %w", found.Ref, err)
		}
		repaired = append(repaired, found)
	}
	return repaired, nil
}

// Report adds each object's difference to the task, and returns their names.
func Report(task *ansible.Task, drifts []Drift) (names []string) {
	for _, found := range drifts {
		var live map[string]any
		if found.Live != nil {
			live = found.Live.Object
		}
		task.AddDiff(diff.Objects(found.Ref.String()+" (drift)", live, found.Restored.Object, notDrift))
		names = append(names, found.Ref.String())
	}
	return names
}

// owned is the object as Helm sends it, less its nulls: those set nothing, and in a patch would delete what others set.
func owned(target sdk.Target, object *kube.Object) *kube.Object {
	dropNulls(object.Object)
	delete(object.Object, "status")
	if manifests.GroupKind(object) == "ClusterRole.rbac.authorization.k8s.io" && object.Object["aggregationRule"] != nil {
		delete(object.Object, "rules") // a controller writes them
	}
	object.Object = valuemap.Overlay(object.Object, map[string]any{"metadata": map[string]any{
		"labels":      map[string]any{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": map[string]any{releaseNameAnnotation: target.Name, releaseNamespaceAnnotation: target.Namespace},
	}})
	return object
}

func dropNulls(value any) {
	switch typed := value.(type) {
	case map[string]any:
		for key, item := range typed {
			// An empty caBundle is left for an injector to fill.
			if dropNulls(item); item == nil || key == "caBundle" && item == "" {
				delete(typed, key)
			}
		}
	case []any:
		for _, item := range typed {
			dropNulls(item)
		}
	}
}

// inspect returns nil for an object that needs no repair.
func inspect(ctx context.Context, target sdk.Target, wanted *kube.Object) (found *Drift, err error) {
	found = &Drift{wanted: wanted, Restored: wanted}
	if found.Ref, err = target.RefOf(ctx, wanted); err == nil {
		wanted.SetNamespace(found.Ref.Namespace)
		found.Live, err = target.Client.GetIfExists(ctx, found.Ref)
	} else if lostItsCRD(wanted, err) {
		err = nil // the manifest may bring that back first
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", found.Ref, err)
	}
	if found.Live == nil {
		if manifests.GroupKind(wanted) == "Job.batch" && nested.Get[any](wanted.Object, "spec", "ttlSecondsAfterFinished") != nil {
			return nil, nil // it was meant to go
		}
		return found, nil
	}
	annotations := found.Live.GetAnnotations()
	if owner := annotations[releaseNamespaceAnnotation] + "/" + annotations[releaseNameAnnotation]; owner != "/" && owner != target.Namespace+"/"+target.Name {
		target.Task.Warn("%s now belongs to release %s, so repair_drift leaves it alone.", found.Ref, owner)
		return nil, nil
	}
	if found.Live.GetDeletionTimestamp() != nil {
		return nil, fmt.Errorf("%s is being deleted, and can be restored only once it is gone; its finalizers are %v", found.Ref, found.Live.GetFinalizers())
	}
	if found.patchType, found.patch, err = restoringPatch(wanted, found.Live); err == nil && string(found.patch) == "{}" {
		return nil, nil
	} else if err == nil {
		// Only the server knows that 0.5 is 500m, or what stringData comes to.
		found.Restored, err = target.Client.DryRun().Patch(ctx, found.Ref, found.patchType, found.patch, asHelm)
	}
	if err != nil {
		return nil, fmt.Errorf("%s has drifted and cannot be restored: %w", found.Ref, err)
	}
	if !diff.Changed(notDrift.Cut(found.Live.Object), notDrift.Cut(found.Restored.Object), nil) {
		return nil, nil
	}
	return found, nil
}

// lostItsCRD pays no heed to other groups, which may serve a kind of the same name.
func lostItsCRD(object *kube.Object, err error) bool {
	unknown, ok := errors.AsType[*kube.UnknownKindError](err)
	kind := object.GroupVersionKind()
	return ok && !manifests.IsBuiltIn(kind) && !slices.ContainsFunc(unknown.ServedAs, func(served string) bool { return path.Dir(served) == kind.Group })
}

// restoringPatch is a three-way patch from the manifest to itself, which sets what it sets and deletes nothing.
func restoringPatch(wanted, live *kube.Object) (types.PatchType, json.RawMessage, error) {
	manifest, err := json.Marshal(wanted.Object)
	if err != nil {
		return "", nil, err
	}
	current, err := json.Marshal(live.Object)
	if err != nil {
		return "", nil, err
	}
	typed, custom := scheme.Scheme.New(wanted.GroupVersionKind())
	if custom != nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(manifest, manifest, current)
		return types.MergePatchType, patch, err
	}
	keys, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return "", nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(manifest, manifest, current, keys, true)
	return types.StrategicMergePatchType, patch, err
}

func restore(ctx context.Context, target *sdk.Cluster, found *Drift) (err error) {
	if found.Live != nil {
		found.Restored, err = target.Client.Patch(ctx, found.Ref, found.patchType, found.patch, asHelm)
	} else if found.Ref, err = target.RefOf(ctx, found.wanted); err == nil {
		found.Restored, err = target.Client.Create(ctx, found.Ref, found.wanted.Object, asHelm)
	}
	if err == nil || kube.MaybeWritten(err) {
		target.Task.SetChanged()
	}
	if err == nil && manifests.GroupKind(found.wanted) == manifests.CRDKind {
		crd := []*wait.Target{{Ref: found.Ref, Object: found.Restored, Rule: wait.Everything}}
		if err = target.Await(crd, crdTimeout); err == nil {
			err = target.AwaitServed(crd)
		}
	}
	return err
}
