package helm

import (
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"

	"kubego/module_utils/ansible"
)

// Uninstall removes the release if it is installed, and with purge its history too. The report is never nil.
func (r Release) Uninstall(ctx context.Context, task *ansible.Task, pace Pace, purge bool) (*Report, error) {
	report := &Report{}
	err := r.with(ctx, task, func(s *session) error {
		past, err := s.history()
		if err != nil || len(past) == 0 {
			return err
		}
		last := past[0]
		if !past.installed() {
			report.Status = statusOf(last, last.Config)
			return nil
		}
		s.secrecy.hide(last.Config)
		report.ChangeReason = "it is installed"
		if task.CheckMode {
			last.Info.Status = release.StatusUninstalled
			report.Status = prediction(last, last, nil)
		} else {
			removed, err := s.uninstall(pace, purge)
			if err != nil {
				return err
			}
			if report.Stdout = fmt.Sprintf("%srelease %q uninstalled\n", removed.Info, s.name); !purge {
				report.Status = statusOf(removed.Release, last.Config)
			}
		}
		task.SetChanged()
		s.showChanges(last, nil)
		return nil
	})
	return report, err
}

func (s *session) uninstall(pace Pace, purge bool) (*release.UninstallReleaseResponse, error) {
	uninstall := action.NewUninstall(s.config)
	uninstall.Wait, uninstall.Timeout, uninstall.DisableHooks, uninstall.KeepHistory = pace.Wait, pace.Timeout, pace.NoHooks, !purge
	s.cluster.swallowed = nil
	removed, err := uninstall.Run(s.name)
	if removed == nil && err != nil && s.cluster.swallowed != nil {
		err = fmt.Errorf("%w: %w", err, s.cluster.swallowed)
	}
	if err != nil {
		err = errors.Join(err, s.settleRemoval())
	}
	return removed, err
}

// settleRemoval marks an uninstall that stopped half way as failed, so that the next run may finish it or
// bring the objects back. Left uninstalling, it would pass for another run's; left deployed, for whole.
func (s *session) settleRemoval() error {
	begun := s.records.removal
	if begun == nil {
		return nil
	}
	stored, err := s.config.Releases.Get(s.name, begun.Version)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil
	}
	if err == nil && stored.Info.LastDeployed.Equal(begun.Info.LastDeployed) && (stored.Info.Status == release.StatusDeployed ||
		stored.Info.Status == release.StatusUninstalling && stored.Info.Deleted.Equal(begun.Info.Deleted)) {
		stored.SetStatus(release.StatusFailed, "The uninstall did not finish")
		err = s.config.Releases.Update(stored)
	}
	if err != nil {
		return fmt.Errorf("revision %d cannot be marked as failed; finish the uninstall before you install again: %w", begun.Version, err)
	}
	return nil
}
