package helm

import (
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

	"kubego/module_utils/diff"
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
	asHelm = kube.WriteOptions{FieldManager: fieldManager}
	// notDrift moves by itself between a read and a dry run.
	notDrift = diff.Hidden{{"status"}, {"metadata", "managedFields"}}
)

// drift is how one live object departs from the manifest.
type drift struct {
	ref kube.Ref
	// live is nil for an object that was deleted. Restored is what a repair makes of it.
	wanted, live, restored *kube.Object
	patchType              types.PatchType
	patch                  json.RawMessage
}

// repairDrift restores the stored manifest in place: with no new revision, no hook runs and no random value changes.
func (s *session) repairDrift(deployed *release.Release, d Deployment, onlyReport bool) (names []string, err error) {
	objects, err := parseManifest(deployed.Manifest)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		s.secrecy.see(object)
	}
	drifts, errs := make([]*drift, len(objects)), make([]error, len(objects))
	parallel.Each(len(objects), parallel.Requests, func(i int) bool {
		drifts[i], errs[i] = s.inspect(s.owned(objects[i]))
		return errs[i] == nil || onlyReport
	})
	// What keeps the old manifest from being restored need not concern the new one.
	if err := errors.Join(errs...); err != nil && !onlyReport {
		return nil, err
	}
	var repaired []*wait.Target
	for _, found := range drifts {
		if found == nil {
			continue
		}
		if !onlyReport && !s.task.CheckMode {
			if err := s.restore(found); err != nil {
				return names, fmt.Errorf("cannot restore %s: %w", found.ref, err)
			}
			repaired = append(repaired, &wait.Target{Ref: found.ref, Object: found.restored, Rule: readiness(d.WaitForJobs)})
		}
		if names = append(names, found.ref.String()); !onlyReport {
			s.task.SetChanged()
		}
		var live map[string]any
		if found.live != nil {
			live = found.live.Object
		}
		s.task.AddDiff(diff.Objects(found.ref.String()+" (drift)", live, found.restored.Object, notDrift))
	}
	if !d.waits() {
		return names, nil
	}
	return names, s.cluster.await(s.cluster.wanted.refine(repaired), d.Timeout)
}

// owned is the object as Helm sends it, less its nulls: those set nothing, and in a patch would delete what others set.
func (s *session) owned(object *kube.Object) *kube.Object {
	dropNulls(object.Object)
	delete(object.Object, "status")
	if groupKind(object) == "ClusterRole.rbac.authorization.k8s.io" && object.Object["aggregationRule"] != nil {
		delete(object.Object, "rules") // a controller writes them
	}
	object.Object = overlay(object.Object, map[string]any{"metadata": map[string]any{
		"labels":      map[string]any{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": map[string]any{releaseNameAnnotation: s.name, releaseNamespaceAnnotation: s.namespace},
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
func (s *session) inspect(wanted *kube.Object) (found *drift, err error) {
	found = &drift{wanted: wanted, restored: wanted}
	if found.ref, err = s.refOf(wanted); err == nil {
		wanted.SetNamespace(found.ref.Namespace)
		found.live, err = s.client.GetIfExists(s.ctx, found.ref)
	} else if lostItsCRD(wanted, err) {
		err = nil // the manifest may bring that back first
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", found.ref, err)
	}
	if found.live == nil {
		if groupKind(wanted) == "Job.batch" && field[any](wanted, "spec", "ttlSecondsAfterFinished") != nil {
			return nil, nil // it was meant to go
		}
		return found, nil
	}
	annotations := found.live.GetAnnotations()
	if owner := annotations[releaseNamespaceAnnotation] + "/" + annotations[releaseNameAnnotation]; owner != "/" && owner != s.namespace+"/"+s.name {
		s.task.Warn("%s now belongs to release %s, so repair_drift leaves it alone.", found.ref, owner)
		return nil, nil
	}
	if found.live.GetDeletionTimestamp() != nil {
		return nil, fmt.Errorf("%s is being deleted, and can be restored only once it is gone; its finalizers are %v", found.ref, found.live.GetFinalizers())
	}
	if found.patchType, found.patch, err = restoringPatch(wanted, found.live); err == nil && string(found.patch) == "{}" {
		return nil, nil
	} else if err == nil {
		// Only the server knows that 0.5 is 500m, or what stringData comes to.
		found.restored, err = s.client.DryRun().Patch(s.ctx, found.ref, found.patchType, found.patch, asHelm)
	}
	if err != nil {
		return nil, fmt.Errorf("%s has drifted and cannot be restored: %w", found.ref, err)
	}
	if !diff.Changed(notDrift.Cut(found.live.Object), notDrift.Cut(found.restored.Object), nil) {
		return nil, nil
	}
	return found, nil
}

// lostItsCRD pays no heed to other groups, which may serve a kind of the same name.
func lostItsCRD(object *kube.Object, err error) bool {
	unknown, ok := errors.AsType[*kube.UnknownKindError](err)
	kind := object.GroupVersionKind()
	return ok && !isBuiltIn(kind) && !slices.ContainsFunc(unknown.ServedAs, func(served string) bool { return path.Dir(served) == kind.Group })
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

func (s *session) restore(found *drift) (err error) {
	if found.live != nil {
		found.restored, err = s.client.Patch(s.ctx, found.ref, found.patchType, found.patch, asHelm)
	} else if found.ref, err = s.refOf(found.wanted); err == nil {
		found.restored, err = s.client.Create(s.ctx, found.ref, found.wanted.Object, asHelm)
	}
	if err == nil || kube.MaybeWritten(err) {
		s.task.SetChanged()
	}
	if err == nil && groupKind(found.wanted) == crdKind {
		crd := []*wait.Target{{Ref: found.ref, Object: found.restored, Rule: wait.Everything}}
		if err = s.cluster.await(crd, crdTimeout); err == nil {
			err = s.awaitDiscovery(crd)
		}
	}
	return err
}
