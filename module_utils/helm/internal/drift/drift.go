// Package drift finds and restores the live objects that differ from a release's stored manifest.
// What counts as a difference, and how it is written, is up to reconcile.Restore.
package drift

import (
	"cmp"
	"context"
	"fmt"

	"helm.sh/helm/v3/pkg/release"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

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
func Detect(ctx context.Context, cluster *kubeadapter.Cluster, deployed *release.Release) ([]Drift, error) {
	objects, err := manifests.Parse(deployed.Manifest)
	if err != nil {
		return nil, err
	}
	cluster.Redactor.AddObjects(objects...)
	all, drifted, errs := make([]Drift, len(objects)), make([]bool, len(objects)), make([]error, len(objects))
	parallel.Each(len(objects), parallel.Requests, func(i int) bool {
		all[i].desired = cluster.WithReleaseMetadata(objects[i])
		// A version that a template copied from lookup is out of date, and would make every repair a conflict.
		all[i].desired.SetResourceVersion("")
		errs[i] = all[i].read(ctx, cluster)
		if errs[i] == nil {
			// A shared dry run would show an object its CRD's repair or not, as the goroutines happen to run.
			drifted[i], errs[i] = all[i].compare(ctx, cluster, cluster.Reconciler().DryRun())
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

// Names lists the objects.
func Names(drifts []Drift) (names []string) {
	for _, found := range drifts {
		names = append(names, found.Ref.String())
	}
	return names
}

// read fills in Ref and Live.
func (d *Drift) read(ctx context.Context, cluster *kubeadapter.Cluster) (err error) {
	d.Ref, err = cluster.RefOf(ctx, d.desired)
	if lostItsCRD(d.desired, err) {
		return nil // the manifest may bring that back first
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", d.Ref, err)
	}
	d.desired.SetNamespace(d.Ref.Namespace)
	d.Live, err = cluster.Live(d.Ref)
	return err
}

// compare fills in Restored, and reports whether the object needs a repair.
func (d *Drift) compare(ctx context.Context, cluster *kubeadapter.Cluster, dryRun *reconcile.Reconciler) (drifted bool, err error) {
	if d.Live == nil {
		d.Restored = d.desired
		expires := manifests.GroupKind(d.desired) == "Job.batch" && nested.Get[any](d.desired.Object, "spec", "ttlSecondsAfterFinished") != nil
		return !expires, nil
	}
	if cluster.BelongsToAnother(d.Live) {
		cluster.Task.Warn("%s now belongs to release %s, so repair_drift leaves it alone.", d.Ref, manifests.ReleaseOf(d.Live))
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
	return d.Live == nil || diff.Changed(kubeadapter.NotContent.Cut(d.Live.Object), kubeadapter.NotContent.Cut(d.Restored.Object), nil), nil
}

// lostItsCRD ignores other groups, which may serve a kind of the same name.
func lostItsCRD(object *kube.Object, err error) bool {
	return !manifests.IsBuiltIn(object.GroupVersionKind()) && kubeadapter.KindIsGone(object.GroupVersionKind(), err)
}
