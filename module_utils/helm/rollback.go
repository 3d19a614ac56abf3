package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Rollback is the revision to return to, and how to get there.
type Rollback struct {
	// Revision is 0 for the last good one before the newest.
	Revision int
	Pace
	WaitForJobs  bool
	WaitFor      []wait.Field
	WaitStrategy string
	// RecoverPending is off when nil.
	RecoverPending *time.Duration
	Ignored        reconcile.Ignored
}

// RollbackReport is what became of a release that was to be rolled back.
type RollbackReport struct {
	// The release after the task. Null after a failure, which Ansible would print with its values.
	//kubego:sample {name: web, namespace: shop, chart: web-1.1.0, revision: "3", status: deployed}
	Status *Status `json:"status"`
	// The revision that the release was rolled back to, or already matched.
	//kubego:returned success
	//kubego:sample 1
	TargetRevision int `json:"target_revision,omitempty"`
	wait.Report
}

// RollBack makes a new revision from an earlier one, unless the deployed one holds the same. The report is never nil.
func (r Release) RollBack(ctx context.Context, task *ansible.Task, wanted Rollback) (*RollbackReport, error) {
	report := &RollbackReport{}
	err := withRehearsedSession(ctx, r, task, report, func(s session) error {
		if err := s.setPace(wanted.Pace); err != nil {
			return err
		}
		s.Ignored = wanted.Ignored
		criteria, err := s.NewCriteria(wanted.WaitFor, wanted.WaitStrategy)
		if err != nil {
			return err
		}
		history, err := s.store.Read()
		if err != nil {
			return err
		}
		target, err := rollbackTarget(history, wanted.Revision)
		if err != nil {
			return err
		}
		report.TargetRevision = target
		if history.IsAt(target) {
			report.Status = statusOf(history[0], history[0].Config)
			return nil
		}
		options := Deployment{Pace: wanted.Pace, WaitForJobs: wanted.WaitForJobs, RecoverPending: wanted.RecoverPending}
		e := executor{session: s, observation: &observation{history: history}, options: options, criteria: criteria}
		report.Status, err = e.rollBackTo(ctx, history.Find(target))
		return err
	})
	return report, err
}

// rollbackTarget returns the number of a revision that the history has, or that the release is at.
func rollbackTarget(history records.History, asked int) (int, error) {
	switch {
	case len(history) == 0:
		return 0, errors.New("it is not installed, so there is nothing to roll back")
	case asked > 0 && (history.Find(asked) != nil || history.IsAt(asked)):
		return asked, nil
	case asked > 0:
		return 0, fmt.Errorf("it has no revision %d; its history holds %s", asked, listRevisions(history))
	case !history.Installed():
		return 0, fmt.Errorf("it is uninstalled; to bring it back, set revision to one of %s", listRevisions(history))
	}
	if previous := history.Previous(); previous != nil {
		return previous.Version, nil
	}
	return 0, fmt.Errorf("it has no good revision before revision %d; its history holds %s", history[0].Version, listRevisions(history))
}

func listRevisions(history records.History) string {
	var items []string
	for _, revision := range slices.Backward(history) {
		items = append(items, strconv.Itoa(revision.Version)+" ("+revision.Info.Status.String()+")")
	}
	return strings.Join(items, ", ")
}

// rollBackTo runs `helm rollback`.
func (e executor) rollBackTo(ctx context.Context, target *release.Release) (*Status, error) {
	defer e.showProgress(fmt.Sprintf("rolling back to revision %d", target.Version))()
	for _, revision := range slices.Concat(e.history.Applied(), records.History{target}) {
		e.Redactor.AddValues(revision.Config)
	}
	e.Mask.AddHistory(e.history)
	// Only a pending revision can stand in the way, as it does in that of a forced upgrade.
	next := plan.Decide(stateOf(e.history), plan.Options{Force: true, RecoverPending: e.options.RecoverPending})
	if next.Action == plan.Refuse {
		return nil, errors.New(next.Reason)
	}
	e.SparesCRDs = true
	err := e.checkOwners(ctx, target)
	if err != nil {
		return nil, err
	}
	// As in Helm 4, the method is the target's. Like a patch, a rollback overwrites what others have edited.
	if e.options.serverSide, err = e.chooseApplyMethod(Deployment{ApplyMethod: AsRecorded, ForceConflicts: true}, records.History{target}); err != nil {
		return nil, err
	}
	if next.MarkFailed != "" {
		if err := e.markFailed(next.MarkFailed); err != nil {
			return nil, err
		}
	}
	change := e.Change(ansible.Updated)
	change.Notes = []string{fmt.Sprintf("rollback to revision %d", target.Version)}
	defer e.Task.AmendChange(change)

	// Helm starts from the newest revision's manifest alone. But one that failed may have been applied in
	// part or not at all, which would leave objects and fields of the revisions before it.
	options := kubeadapter.Options{Kind: kubeadapter.Rollback, ServerSide: e.options.serverSide, Criteria: e.criteria}
	options.LastWasApplied = e.lastWasApplied()
	for _, revision := range e.history.Applied()[1:] {
		options.AlsoApplied = append(options.AlsoApplied, revision.Manifest)
	}
	var base *release.Release
	if e.history.Installed() {
		base = e.history[0]
	}
	stored, err := runRollback(e.session, e.NewOperation(e.store, options), e.options, target)
	if err := e.reportRevision(base, stored, err); err != nil {
		return nil, err
	}
	return e.statusAfter(base, stored), nil
}

// runRollback runs the SDK's action. Like FinishRevision, it returns the new revision also beside an error.
func runRollback(s session, operation *kubeadapter.Operation, d Deployment, target *release.Release) (*release.Release, error) {
	s.store.BeforeCreate(func(revision *release.Release) error {
		fingerprint.Relabel(revision, target)
		// A rollback moves no release into or out of a prune_set.
		delete(revision.Labels, fingerprint.SetLabel)
		if set := s.store.Newest().Labels[fingerprint.SetLabel]; set != "" {
			revision.Labels[fingerprint.SetLabel] = set
		}
		return operation.RefuseProtectedHooks(revision, d.NoHooks, release.HookPreRollback, release.HookPostRollback)
	})
	rollback := action.NewRollback(operation.Config)
	rollback.Version, rollback.Force = target.Version, d.Force
	rollback.Wait, rollback.WaitForJobs, rollback.Timeout, rollback.DisableHooks = d.Wait, d.WaitForJobs, d.Timeout, d.NoHooks
	return s.store.FinishRevision(operation.WithCause(rollback.Run(s.Name)))
}
