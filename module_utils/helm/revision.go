package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/kube"
)

// undoGrace fits in the time that a module has left after a signal.
const undoGrace = 10 * time.Second

// newRevision installs or upgrades, and in check mode returns what that would store.
//
// The SDK gets no context and no atomic flag. On a signal it would return while its work goes on in
// the background; instead, our transport and waits fail, and it records that as any other failure.
func (s *session) newRevision(past history, d Deployment, w *wish) (revision *release.Release, err error) {
	c, err := w.inputs()
	if err != nil {
		return nil, err
	}
	s.cluster.threeWay = d.RepairDrift
	d.Wait = d.waits()
	labels := map[string]string{fingerprint.ChartLabel: w.stamp().Label(past.next())}
	install := !past.installed() || d.Replace && past.newest(release.StatusDeployed, release.StatusSuperseded) == nil
	if install {
		revision, err = s.install(d, w, c, labels, len(past) > 0)
	} else {
		revision, err = s.upgrade(d, w, c, labels)
	}
	if s.task.CheckMode {
		if err == nil {
			revision.Version = past.next()
			s.showChanges(past.base(), revision)
		}
		return revision, err
	}
	stored, unsettled := s.settle()
	if stored == nil {
		return nil, cmp.Or(errors.Join(err, unsettled), errors.New("its record was removed meanwhile"))
	}
	if err == nil && stored.Info.Status != release.StatusDeployed {
		err = errors.New("its objects were applied, but that could not be recorded")
	}
	if err != nil && d.Atomic {
		return nil, s.undo(past, d, install, err)
	}
	s.showChanges(past.base(), stored)
	return stored, err
}

func (s *session) dryRun() string {
	if s.task.CheckMode {
		return "server"
	}
	return "none"
}

// install may replace only a history that was seen: the SDK would also supersede a revision that another run has stored since.
func (s *session) install(d Deployment, w *wish, c *chart.Chart, labels map[string]string, replace bool) (*release.Release, error) {
	install := action.NewInstall(s.config)
	install.ReleaseName, install.Namespace, install.Labels, install.DryRunOption = s.name, s.namespace, labels, s.dryRun()
	install.Wait, install.WaitForJobs, install.Timeout, install.DisableHooks = d.Wait, d.WaitForJobs, d.Timeout, d.NoHooks
	install.SkipSchemaValidation, install.TakeOwnership, install.PostRenderer = d.SkipSchemaValidation, d.TakeOwnership, w.postRenderer
	install.SkipCRDs, install.Force, install.Replace = d.SkipCRDs, d.Force, replace
	if d.CreateNamespace {
		// Helm would fail for a user whose rights end at the namespace, although it exists.
		_, err := s.client.Get(s.ctx, kube.Namespaces.Ref("", s.namespace))
		if install.CreateNamespace = apierrors.IsNotFound(err); err != nil && !install.CreateNamespace && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	if !d.SkipCRDs && (s.task.CheckMode || s.task.DiffMode) {
		if err := s.foreseeCRDs(w); err != nil {
			return nil, err
		}
	}
	installed, err := install.Run(c, w.values)
	if refused, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsNotFound(refused) && refused.Status().Details != nil &&
		refused.Status().Details.Kind == "namespaces" && refused.Status().Details.Name == s.namespace {
		err = fmt.Errorf("%w; set create_namespace", err)
	}
	return installed, err
}

func (s *session) upgrade(d Deployment, w *wish, c *chart.Chart, labels map[string]string) (*release.Release, error) {
	upgrade := action.NewUpgrade(s.config)
	upgrade.Namespace, upgrade.Labels, upgrade.DryRunOption = s.namespace, labels, s.dryRun()
	upgrade.Wait, upgrade.WaitForJobs, upgrade.Timeout, upgrade.DisableHooks = d.Wait, d.WaitForJobs, d.Timeout, d.NoHooks
	upgrade.SkipSchemaValidation, upgrade.TakeOwnership, upgrade.PostRenderer = d.SkipSchemaValidation, d.TakeOwnership, w.postRenderer
	upgrade.Force, upgrade.MaxHistory, upgrade.ResetValues = d.Force, *d.MaxHistory, true
	return upgrade.Run(s.name, c, w.values)
}

// undo is atomic's answer to a failure. After a signal there is time to put the objects back, but not to wait for them.
func (s *session) undo(past history, d Deployment, installed bool, cause error) error {
	if s.ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), undoGrace)
		defer cancel()
		s.ctx, d.Wait = ctx, false
	}
	if installed {
		if _, err := s.uninstall(Pace{NoHooks: d.NoHooks, Timeout: d.Timeout}, true); err != nil {
			return fmt.Errorf("%w\natomic could not uninstall it: %v", cause, err) //nolint:errorlint // the first failure is the one to unwrap
		}
		return fmt.Errorf("it failed, and has been uninstalled due to atomic being set: %w", cause)
	}
	good := past.newest(release.StatusDeployed, release.StatusSuperseded)
	if good == nil {
		return fmt.Errorf("%w\natomic found no successful revision to roll back to", cause)
	}
	// The task's criteria are for the revision that it asked for.
	s.cluster.wanted = criteria{}
	rollback := action.NewRollback(s.config)
	rollback.Version, rollback.Force, rollback.MaxHistory = good.Version, d.Force, *d.MaxHistory
	rollback.Wait, rollback.WaitForJobs, rollback.Timeout, rollback.DisableHooks = d.Wait, d.WaitForJobs, d.Timeout, d.NoHooks
	if err := rollback.Run(s.name); err != nil {
		_, unsettled := s.settle()
		return fmt.Errorf("%w\natomic could not roll back to revision %d: %v", cause, good.Version, errors.Join(err, unsettled)) //nolint:errorlint // as above
	}
	return fmt.Errorf("it failed, and has been rolled back due to atomic being set: %w", cause)
}
