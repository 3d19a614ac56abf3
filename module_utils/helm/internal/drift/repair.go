package drift

import (
	"context"
	"fmt"
	"time"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

const crdTimeout = time.Minute

// Repair restores the objects in order, and returns those that it restored, also beside an error.
// serverSide says that the revision's record names that method.
func Repair(ctx context.Context, cluster *kubeadapter.Cluster, drifts []Drift, serverSide bool) (repaired []Drift, err error) {
	reconciler := cluster.Reconciler()
	for _, found := range drifts {
		found.serverSide = found.serverSide || serverSide
		if err := found.restore(ctx, cluster, reconciler); err != nil {
			return repaired, fmt.Errorf("cannot restore %s: %w", found.Ref, err)
		}
		repaired = append(repaired, found)
		if err := found.finish(ctx, cluster); err != nil {
			return repaired, fmt.Errorf("%s was restored, but then: %w", found.Ref, err)
		}
	}
	return repaired, nil
}

func (d *Drift) restore(ctx context.Context, cluster *kubeadapter.Cluster, reconciler *reconcile.Reconciler) (err error) {
	// The kind may be served only now that its CRD is restored.
	if d.Ref, err = cluster.RefOf(ctx, d.desired); err != nil {
		return err
	}
	outcome, err := reconciler.Having(d.Ref, d.Live).Restore(ctx, d.Ref, d.desired)
	if outcome.Changed {
		cluster.Task.SetChanged()
	}
	d.Restored = outcome.After
	return err
}

// finish leaves a restored object ready for the next upgrade, and a CRD for the objects of its kind.
func (d *Drift) finish(ctx context.Context, cluster *kubeadapter.Cluster) error {
	if d.serverSide {
		if err := reconcile.HandOverFields(ctx, cluster.Client, d.Ref, kubeadapter.FieldManager); err != nil {
			return fmt.Errorf("its fields could not be handed to Helm 4, whose next upgrade may need --force-conflicts: %w", err)
		}
	}
	if !d.Ref.IsCRD() {
		return nil
	}
	crd := []*wait.Target{{Ref: d.Ref, Object: d.Restored, Rule: wait.Everything}}
	if err := cluster.Await(crd, crdTimeout); err != nil {
		return err
	}
	return cluster.AwaitServed(crd)
}
