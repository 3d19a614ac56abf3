package helm

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/render"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// crdTimeout is how long a CRD may take to be established, as in Helm.
const crdTimeout = time.Minute

// crdUpgrade is an object of crds/ that upgrade_crds must write, and the dry run of that.
type crdUpgrade struct {
	desired *kube.Object
	preview reconcile.Outcome
}

func (s session) crdReconciler() *reconcile.Reconciler {
	return reconcile.New(s.Client, reconcile.Options{FieldManager: kubeadapter.FieldManager, Hidden: kubeadapter.NotContent, Ignored: s.Ignored})
}

// previewCRDs finds what upgrade_crds would change.
// It writes nothing, so that a refusal of one CRD leaves all as they are.
func (s session) previewCRDs(ctx context.Context, desired *render.Desired, forceConflicts bool) (upgrades []crdUpgrade, err error) {
	crds, err := readCRDs(desired)
	if err != nil {
		return nil, err
	}
	s.Redactor.AddObjects(crds...)
	dryRun := s.crdReconciler().DryRun()
	all, errs := make([]crdUpgrade, len(crds)), make([]error, len(crds))
	parallel.Each(len(crds), parallel.Requests, func(i int) bool {
		all[i], errs[i] = s.previewCRD(ctx, dryRun, crds[i], forceConflicts)
		return errs[i] == nil
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, fmt.Errorf("upgrade_crds: %w", err)
	}
	for _, upgrade := range all {
		if upgrade.preview.Changed {
			upgrades = append(upgrades, upgrade)
		}
	}
	return upgrades, nil
}

func (s session) previewCRD(ctx context.Context, dryRun *reconcile.Reconciler, crd *kube.Object, forceConflicts bool) (crdUpgrade, error) {
	ref, live, err := s.readLive(ctx, crd)
	if err != nil {
		return crdUpgrade{}, err
	}
	upgrade := crdUpgrade{desired: crd, preview: reconcile.Outcome{Ref: ref}}
	switch {
	case live == nil:
	case s.BelongsToAnother(live):
		// That release writes under the same manager, so no conflict would protect its CRD.
		s.Task.Warn("%s belongs to release %s, so upgrade_crds leaves it alone.", ref, manifests.ReleaseOf(live))
		return upgrade, nil
	case live.GetDeletionTimestamp() != nil:
		return upgrade, fmt.Errorf("%s is being deleted, and can be created again only once it is gone; its finalizers are %v", ref, live.GetFinalizers())
	case manifests.ReleaseOf(live) != "":
		// It came from the chart's templates, to which a rollback may return it.
		upgrade.desired = s.WithReleaseMetadata(crd)
		if manifests.IsKept(live) {
			upgrade.desired = manifests.Kept(upgrade.desired)
		}
	}
	upgrade.preview, err = dryRun.Having(ref, live).Apply(ctx, ref, reconcile.Manifest{Desired: upgrade.desired}, forceConflicts)
	return upgrade, err
}

// upgradeCRDs writes the CRDs and waits until their kinds are served.
// It returns the names of those that it changed, also beside an error.
func (s session) upgradeCRDs(ctx context.Context, upgrades []crdUpgrade, forceConflicts bool) (names []string, err error) {
	defer s.showProgress("upgrading its CRDs")()
	reconciler := s.crdReconciler()
	var written []*wait.Target
	for _, upgrade := range upgrades {
		outcome, err := reconciler.Apply(ctx, upgrade.preview.Ref, reconcile.Manifest{Desired: upgrade.desired}, forceConflicts)
		if outcome.Changed {
			s.Task.SetChanged()
			names = append(names, outcome.Ref.Name)
		}
		if err != nil {
			return names, fmt.Errorf("upgrade_crds: %w", err)
		}
		if outcome.Changed {
			s.RecordObject(outcome.Ref, "", outcome.Before, outcome.After)
		}
		if outcome.Ref.IsCRD() {
			written = append(written, &wait.Target{Ref: outcome.Ref, Object: outcome.After, Rule: wait.Everything})
		}
	}
	if err := s.Await(written, crdTimeout); err != nil {
		return names, fmt.Errorf("upgrade_crds: %w", err)
	}
	return names, s.AwaitServed(written)
}
