package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Uninstall removes the release if it is installed, and with purge its history too. The report is never nil.
func (r Release) Uninstall(ctx context.Context, task *ansible.Task, pace Pace, purge bool) (*Report, error) {
	report := &Report{}
	err := withRehearsedSession(ctx, r, task, report, func(s session) error {
		if err := s.setPace(pace); err != nil {
			return err
		}
		history, err := s.store.Read()
		if err != nil {
			return err
		}
		if len(history) == 0 {
			return nil
		}
		last := history[0]
		if !history.Installed() {
			report.Status = statusOf(last, last.Config)
			return nil
		}
		if r.onlyInSet != "" && last.Labels[fingerprint.SetLabel] != r.onlyInSet {
			task.Warn("Release %s/%s is kept: it has left the prune_set, as by moving to another or being installed anew.", s.Namespace, s.Name)
			return nil
		}
		r.awaitTurn()
		if r.onlyInSet != "" {
			if err := s.RefuseSharedContainers(last.Manifest); err != nil {
				return err
			}
		}
		s.Redactor.AddValues(last.Config)
		s.Mask.AddHistory(history)
		report.ChangeReason = "it is installed"
		removed, err := uninstall(s, last, pace, purge)
		if reconcile.IsProtectedError(err) && !s.store.Changed() {
			report.ChangeReason = ""
			return err
		} else if err != nil {
			change := s.Change(ansible.Updated)
			change.Notes = []string{"its uninstall failed"}
			task.AddChange(change)
			if !task.CheckMode {
				s.ReportChanges()
			}
			return err
		}
		// Another run may have removed the release since it was read.
		if !s.store.Changed() {
			report.ChangeReason = ""
			s.ReportChanges()
			return nil
		}
		task.SetChanged()
		s.reportRelease(last, nil)
		if task.CheckMode {
			report.Status = prediction(last, removed.Release, nil)
			return nil
		}
		report.Stdout = fmt.Sprintf("%srelease %q uninstalled\n", removed.Info, s.Name)
		if !purge {
			report.Status = statusOf(removed.Release, last.Config)
		}
		return nil
	})
	return report, err
}

// checkUninstall returns the refusal that Uninstall would meet for a protected object.
func (r Release) checkUninstall(ctx context.Context, task *ansible.Task, pace Pace) error {
	return r.withSession(ctx, task, func(s session) error {
		history, err := s.store.Read()
		if err != nil || !history.Installed() {
			return err
		}
		return refuseProtected(s.NewOperation(s.store, kubeadapter.Options{Kind: kubeadapter.Uninstall}), history[0], pace)
	})
}

func refuseProtected(operation *kubeadapter.Operation, last *release.Release, pace Pace) error {
	return cmp.Or(operation.RefuseProtected(last.Manifest), operation.RefuseProtectedHooks(last, pace.NoHooks, release.HookPreDelete, release.HookPostDelete))
}

// uninstall runs `helm uninstall`.
func uninstall(s session, last *release.Release, pace Pace, purge bool) (*release.UninstallReleaseResponse, error) {
	defer s.showProgress("uninstalling")()
	operation := s.NewOperation(s.store, kubeadapter.Options{Kind: kubeadapter.Uninstall, Hooks: last.Hooks})
	if err := refuseProtected(operation, last, pace); err != nil {
		return nil, err
	}
	command := action.NewUninstall(operation.Config)
	command.Wait, command.Timeout, command.DisableHooks, command.KeepHistory = pace.Wait, pace.Timeout, pace.NoHooks, !purge
	removed, err := command.Run(s.Name)
	if err == nil {
		return removed, nil
	}
	err = operation.WithCause(err)
	// Helm has no lock for an uninstall, so two at once get in the way of each other's hooks.
	if _, unready := errors.AsType[*wait.Error](err); !unready && removed != nil && s.store.RemovedByAnother() {
		return removed, nil
	}
	if cause := operation.DeleteFailure(); removed == nil && cause != nil {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	return nil, errors.Join(err, s.store.FailRemoval())
}
