package helm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/review"
)

// undoGrace fits in the time that a module has left after a signal.
const undoGrace = 10 * time.Second

// undo is atomic's answer to a failed install or upgrade. It always returns an error that wraps the cause.
func (e executor) undo(ctx context.Context, failed plan.Action, cause error) error {
	if errors.Is(cause, records.ErrNotRecorded) || errors.Is(cause, kubeadapter.ErrWaitUnauthorized) {
		return fmt.Errorf("%w\natomic left the release as it is, since it may well be healthy; run the task again", cause)
	}
	review.Of(e.Task).Undo()
	s, d := e.session, e.options
	d.Wait = true
	// What ended the wait may still show on the objects while they are put back.
	s.Waits.WaitFailFast = false
	// After a signal there is time to put the objects back, but not to wait for them.
	if ctx.Err() != nil {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoGrace)
		defer cancel()
		ctx, d.Wait = grace, false
	}
	// A write whose answer was lost may have been made.
	var err error
	if s.Cluster, err = s.Reconnect(ctx); err != nil {
		return errors.Join(cause, err)
	}
	if err := s.store.ReadAfterAttempt(); err != nil {
		return fmt.Errorf("%w\natomic could not undo it: %w", cause, err)
	}
	if failed == plan.Install {
		if _, err := uninstall(s, s.store.Attempt(), Pace{NoHooks: d.NoHooks, Timeout: d.Timeout}, true); err != nil {
			return fmt.Errorf("%w\natomic could not uninstall it: %w", cause, err)
		}
		return fmt.Errorf("it failed, and has been uninstalled due to atomic being set: %w", cause)
	}
	good := e.history.LastGood()
	if good == nil {
		return fmt.Errorf("%w\natomic found no successful revision to roll back to", cause)
	}
	s.SparesCRDs = true
	if err := rollBack(s, d, good); err != nil {
		return fmt.Errorf("%w\natomic could not roll back to revision %d: %w", cause, good.Version, err)
	}
	return fmt.Errorf("it failed, and has been rolled back due to atomic being set: %w", cause)
}

// rollBack leaves out wait_for and wait_strategy, which are for the revision that the task asked for.
func rollBack(s session, d Deployment, target *release.Release) error {
	defer s.showProgress(fmt.Sprintf("rolling back to revision %d", target.Version))()
	operation := s.NewOperation(s.store, kubeadapter.Options{Kind: kubeadapter.Rollback, ThreeWay: d.RepairDrift, ServerSide: d.serverSide})
	_, err := runRollback(s, operation, d, target)
	return err
}
