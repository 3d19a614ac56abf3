package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/wait"
)

// ValuesPolicy says what an upgrade keeps of the deployed values.
type ValuesPolicy int

// The policies, after the flags of `helm upgrade`. KeepIfNone is what it does without one.
const (
	ResetValues ValuesPolicy = iota
	ReuseValues
	ResetThenReuseValues
	KeepIfNone
)

// Pace is how any operation on a release waits.
type Pace struct {
	Wait, NoHooks bool
	// Timeout covers one wait or one hook.
	Timeout time.Duration
}

// Deployment is the wanted state of a release, and how to get there.
type Deployment struct {
	Input
	Pace
	Downloads
	Policy       ValuesPolicy
	PostRenderer string
	WaitFor      []wait.Field
	WaitStrategy string
	// MaxHistory is Helm's default when nil, and RecoverPending is off.
	MaxHistory     *int
	RecoverPending *time.Duration

	Atomic, CreateNamespace, Force, RepairDrift, Replace       bool
	SkipCRDs, SkipSchemaValidation, TakeOwnership, WaitForJobs bool
}

func (d Deployment) waits() bool { return d.Wait || d.Atomic || d.WaitForJobs }

// Report is what became of a release.
type Report struct {
	// The release after the task. Null if there is none, and after a failure, which Ansible would print with its values.
	Status *Status `json:"status"`
	// Why the task changed the release, such as `the values differ`.
	ChangeReason string `json:"change_reason,omitempty"`
	// The objects that `repair_drift` found edited or deleted.
	Drifted []string `json:"drifted,omitempty"`
	Outcome
	wait.Report
}

// Deploy installs or upgrades the release if it differs from d. The report is never nil.
func (r Release) Deploy(ctx context.Context, task *ansible.Task, d Deployment) (*Report, error) {
	report := &Report{}
	err := r.with(ctx, task, func(s *session) (err error) {
		if s.cluster.wanted, err = s.criteriaOf(d); err != nil {
			return err
		}
		files := d.Bound(r.Home(task, s.namespace))
		if d.MaxHistory == nil {
			d.MaxHistory = new(files.MaxHistory())
		}
		source, values, err := d.load(ctx, task, files)
		if err != nil {
			return err
		}
		s.secrecy.hide(values)
		s.secrecy.allow(d.Ref, source.Name())
		w := &wish{source: source, values: values, digest: fingerprint.Chart(source)}
		if d.PostRenderer != "" {
			if w.postRenderer, err = newPostRenderer(ctx, d.PostRenderer); err != nil {
				return err
			}
		}
		return s.converge(d, w, report)
	})
	return report, err
}

func (s *session) converge(d Deployment, w *wish, report *Report) error {
	past, err := s.history()
	if err != nil {
		return err
	}
	if report.ChangeReason, err = s.judge(past, d, w); err != nil {
		return err
	}
	if d.RepairDrift && past.installed() && past[0].Info.Status == release.StatusDeployed {
		// An upgrade makes the repairs itself.
		if report.Drifted, err = s.repairDrift(past[0], d, report.ChangeReason != ""); err != nil {
			return err
		}
	}
	if report.ChangeReason == "" {
		if report.Status = statusOf(past[0], past[0].Config); report.Drifted != nil {
			report.ChangeReason = "its objects have drifted"
		}
		return nil
	}
	revision, err := s.newRevision(past, d, w)
	if err != nil {
		return err
	}
	if s.task.SetChanged(); s.task.CheckMode {
		revision.Info.Status = release.StatusDeployed
		report.Status = prediction(past.base(), revision, revision.Config)
		return nil
	}
	report.Status, report.Stdout = statusOf(revision, revision.Config), announcement(revision, past.installed())
	return nil
}

// judge says why the release needs a new revision, or "" if it does not.
func (s *session) judge(past history, d Deployment, w *wish) (string, error) {
	if !past.installed() {
		return "it is not installed", nil
	}
	s.secrecy.hide(past.base().Config)
	if err := s.recoverPending(past[0], d.RecoverPending); err != nil {
		return "", err
	}
	if err := w.inherit(past.base(), d.Policy); err != nil {
		return "", err
	}
	if d.Force {
		return "force is set", nil
	}
	return s.difference(past, w)
}

func announcement(revision *release.Release, upgraded bool) string {
	headline := "does not exist. Installing it now."
	if upgraded {
		headline = "has been upgraded. Happy Helming!"
	}
	text := fmt.Sprintf("Release %q %s\nNAME: %[1]s\nLAST DEPLOYED: %[3]s\nNAMESPACE: %s\nSTATUS: %s\nREVISION: %d\n",
		revision.Name, headline, revision.Info.LastDeployed.Format(time.ANSIC), revision.Namespace, revision.Info.Status, revision.Version)
	if !slices.ContainsFunc(revision.Hooks, isTest) {
		text += "TEST SUITE: None\n"
	}
	return strings.TrimSpace(text+notesOf(revision)) + "\n"
}
