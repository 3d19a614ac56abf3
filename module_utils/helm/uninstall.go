package helm

import (
	"context"
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"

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
	return removed, err
}
