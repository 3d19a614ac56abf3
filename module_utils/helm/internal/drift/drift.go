// Package drift finds and restores the live objects that differ from a release's stored manifest.
// What counts as a difference, and how it is written, is up to reconcile.Restore.
package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/valuemap"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// notDrift are the fields that no manifest sets.
var notDrift = diff.Hidden{{"status"}, {"metadata", "managedFields"}}

// Drift is how one live object departs from the manifest.
type Drift struct {
	Ref kube.Ref
	// Live is nil for an object that was deleted. Restored is what a repair makes of it.
	Live, Restored *kube.Object

	desired *kube.Object
	// serverSide says that the release's objects look as if Helm 4 had applied them on the server.
	serverSide bool
}

// Detect compares a revision's objects with the live ones, and writes nothing. Beside an error it returns what it did find.
func Detect(ctx context.Context, target kubeadapter.Target, deployed *release.Release) ([]Drift, error) {
	objects, err := manifests.Parse(deployed.Manifest)
	if err != nil {
		return nil, err
	}
	target.Redactor.AddObjects(objects...)
	dryRun := target.Reconciler().DryRun()
	all, drifted, errs := make([]Drift, len(objects)), make([]bool, len(objects)), make([]error, len(objects))
	parallel.Each(len(objects), parallel.Requests, func(i int) bool {
		all[i].desired = WithReleaseMetadata(target, objects[i])
		errs[i] = all[i].read(ctx, target)
		if errs[i] == nil {
			drifted[i], errs[i] = all[i].compare(ctx, target, dryRun)
		}
		return true
	})
	serverSide := appliedServerSide(deployed, all)
	var drifts []Drift
	for i, found := range all {
		if drifted[i] {
			found.serverSide = serverSide
			drifts = append(drifts, found)
		}
	}
	return drifts, cmp.Or(errs...)
}

// Report adds each object's difference to the task, and returns their names.
func Report(target kubeadapter.Target, drifts []Drift) (names []string) {
	for _, found := range drifts {
		var live map[string]any
		if found.Live != nil {
			live = found.Live.Object
		}
		target.RecordObject(found.Ref, "drift", live, found.Restored.Object, notDrift)
		names = append(names, found.Ref.String())
	}
	return names
}

// WithReleaseMetadata returns the object as Helm sends it.
func WithReleaseMetadata(target kubeadapter.Target, object *kube.Object) *kube.Object {
	sent := &kube.Object{Object: valuemap.Overlay(object.Object, map[string]any{"metadata": map[string]any{
		"labels":      map[string]any{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": map[string]any{manifests.ReleaseNameAnnotation: target.Name, manifests.ReleaseNamespaceAnnotation: target.Namespace},
	}})}
	// A version that a template copied from lookup is out of date, and would make every repair a conflict.
	sent.SetResourceVersion("")
	return sent
}

// read fills in Ref and Live.
func (d *Drift) read(ctx context.Context, target kubeadapter.Target) (err error) {
	d.Ref, err = target.RefOf(ctx, d.desired)
	if lostItsCRD(d.desired, err) {
		return nil // the manifest may bring that back first
	}
	if err == nil {
		d.desired.SetNamespace(d.Ref.Namespace)
		d.Live, err = target.Client.GetIfExists(ctx, d.Ref)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", d.Ref, err)
	}
	return nil
}

// compare fills in Restored, and reports whether the object needs a repair.
func (d *Drift) compare(ctx context.Context, target kubeadapter.Target, dryRun *reconcile.Reconciler) (drifted bool, err error) {
	if d.Live == nil {
		d.Restored = d.desired
		expires := manifests.GroupKind(d.desired) == "Job.batch" && nested.Get[any](d.desired.Object, "spec", "ttlSecondsAfterFinished") != nil
		return !expires, nil
	}
	if owner := manifests.ReleaseOf(d.Live); owner != "" && owner != target.Namespace+"/"+target.Name {
		target.Task.Warn("%s now belongs to release %s, so repair_drift leaves it alone.", d.Ref, owner)
		return false, nil
	}
	if d.Live.GetDeletionTimestamp() != nil {
		return false, fmt.Errorf("%s is being deleted, and can be restored only once it is gone; its finalizers are %v", d.Ref, d.Live.GetFinalizers())
	}
	preview, err := dryRun.Having(d.Ref, d.Live).Restore(ctx, d.Ref, d.desired)
	if err != nil {
		return false, fmt.Errorf("%s has drifted and cannot be restored: %w", d.Ref, err)
	}
	d.Live, d.Restored = preview.Before, preview.After
	return d.Live == nil || diff.Changed(notDrift.Cut(d.Live.Object), notDrift.Cut(d.Restored.Object), nil), nil
}

// lostItsCRD ignores other groups, which may serve a kind of the same name.
func lostItsCRD(object *kube.Object, err error) bool {
	unknown, ok := errors.AsType[*kube.UnknownKindError](err)
	kind := object.GroupVersionKind()
	return ok && !manifests.IsBuiltIn(kind) && !slices.ContainsFunc(unknown.ServedAs, func(served string) bool { return path.Dir(served) == kind.Group })
}
