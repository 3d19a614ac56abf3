package helm

import (
	"context"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/render"
	"kubego/module_utils/reconcile"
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

// Pace holds the options for waits and hooks that an install, an upgrade and an uninstall share.
type Pace struct {
	Wait, NoHooks bool
	// Timeout covers one wait or one hook.
	Timeout time.Duration
	// FailFast and LogLines are wait_fail_fast and log_lines.
	FailFast bool
	LogLines int
}

// Deployment is the wanted state of a release, and how to get there.
type Deployment struct {
	Input
	Pace
	Downloads
	Policy       ValuesPolicy
	ApplyMethod  ApplyMethod
	PostRenderer string
	// Labels is nil to leave them as they are.
	Labels       map[string]string
	WaitFor      []wait.Field
	WaitStrategy string
	// MaxHistory is Helm's default when nil, and RecoverPending is off.
	MaxHistory     *int
	RecoverPending *time.Duration

	Atomic, CreateNamespace, Force, RepairDrift, Replace       bool
	SkipCRDs, SkipSchemaValidation, TakeOwnership, WaitForJobs bool
	ForceConflicts, UpgradeCRDs                                bool
	// Overwrite is ForceConflicts for the release's objects alone, and not for its crds/.
	Overwrite bool
	// RestartOnConfig rolls the release's pods when a ConfigMap or Secret that they use has changed.
	RestartOnConfig bool
	Ignored         reconcile.Ignored

	// awaitTurn is the release's.
	awaitTurn func()
	// needsFirst asks for errNeedsFirst in place of any write.
	needsFirst bool
	// set is the ID of the prune_set that the release joins, or empty.
	set string
	// serverSide is what ApplyMethod came to for this release. It is nil for the client's side.
	serverSide *kubeadapter.ServerSide
}

func (d Deployment) waits() bool { return d.Wait || d.Atomic || d.WaitForJobs }

// installsCRDs reports whether crds/ is left to the SDK's install.
func (d Deployment) installsCRDs() bool { return !d.SkipCRDs && !d.UpgradeCRDs }

// Report is what became of a release.
type Report struct {
	// The release after the task. Null if there is none, and after a failure, which Ansible would print with its values.
	//kubego:sample {name: web, namespace: shop, chart: web-1.2.0, revision: "2", status: deployed, values: {replicas: 3}}
	Status *Status `json:"status"`
	// Why the task changed the release, such as `the values differ`.
	//kubego:returned when changed
	//kubego:sample the values differ
	ChangeReason string `json:"change_reason,omitempty"`
	// The objects that `repair_drift` found edited or deleted.
	//kubego:returned with `repair_drift`, when there are any
	Drifted []string `json:"drifted,omitempty"`
	// The names of the CRDs that `upgrade_crds` created or updated.
	//kubego:returned with `upgrade_crds`, when there are any
	//kubego:sample [widgets.example.com]
	//kubego:added 0.4.0
	UpgradedCRDs []string `json:"upgraded_crds,omitempty"`
	Outcome
	wait.Report

	madeRevision bool
}

// Deploy installs or upgrades the release if it differs from d. The report is never nil.
//
// It has three steps: observe reads and compares, plan.Decide chooses the action and gives the reason, and execute acts.
// If upgrade_crds has work to do, that comes first, and the release is then observed again.
func (r Release) Deploy(ctx context.Context, task *ansible.Task, d Deployment) (*Report, error) {
	report := &Report{}
	d.awaitTurn = r.awaitTurn
	err := r.withSession(ctx, task, func(s session) error {
		if err := s.setPace(d.Pace); err != nil {
			return err
		}
		s.RestartOnConfig, s.Ignored = d.RestartOnConfig, d.Ignored
		criteria, err := s.NewCriteria(d.WaitFor, d.WaitStrategy)
		if err != nil {
			return err
		}
		files := r.HomeFor(task, s.Namespace, d.Downloads)
		if d.MaxHistory == nil {
			d.MaxHistory = new(files.Settings.MaxHistory)
		}
		desired, err := d.loadDesired(ctx, s, files)
		if err != nil {
			return unlessWithheld(task, err)
		}
		return rehearsed(ctx, s, report, func(s session) error { return d.converge(ctx, s, new(*desired), criteria, report) })
	})
	return report, err
}

// converge may edit desired.
func (d Deployment) converge(ctx context.Context, s session, desired *render.Desired, criteria kubeadapter.Criteria, report *Report) error {
	defer s.showProgress("comparing it with the chart")()
	seen, err := observe(ctx, s, d, desired)
	if err != nil {
		return err
	}
	next := plan.Decide(seen.state, d.planOptions())
	if next.Action != plan.None || d.RestartOnConfig {
		d.awaitTurn()
	}
	if d.needsFirst && next.Action != plan.None && next.Action != plan.Refuse {
		return errNeedsFirst
	}
	defer func(note string) { explainChange(s.Target, next, note) }(seen.crdNote)
	if next.Action != plan.Refuse && seen.state.CRDsDiffer {
		if report.UpgradedCRDs, err = s.upgradeCRDs(ctx, seen.crds, d.ForceConflicts); err != nil {
			return err
		}
		if seen, err = observeAfterCRDs(ctx, s, d, desired); err != nil {
			return err
		}
		next = plan.Decide(seen.state, d.planOptions())
	}
	return executor{session: s, observation: seen, options: d, criteria: criteria}.execute(ctx, next, report)
}

func (d Deployment) loadDesired(ctx context.Context, s session, files *home.Home) (*render.Desired, error) {
	defer s.showProgress("loading the chart")()
	loaded, values, err := d.load(ctx, s.Task, files)
	if err != nil {
		return nil, err
	}
	s.Redactor.AddValues(values)
	s.Mask.AddGiven(values)
	s.Redactor.Allow(d.Ref, loaded.Name())
	desired := render.NewDesired(loaded, values)
	if desired.Patches, err = d.parsePatches(s.Redactor); err != nil {
		return nil, err
	}
	if d.PostRenderer != "" {
		desired.PostRenderer, err = newPostRenderer(ctx, files, d.PostRenderer)
	}
	return desired, err
}

func (d Deployment) planOptions() plan.Options {
	return plan.Options{Force: d.Force, Replace: d.Replace, RecoverPending: d.RecoverPending}
}
