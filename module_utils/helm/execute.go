package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/drift"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/patch"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/wait"
)

// executor carries out a plan. In check mode its writes are dry runs.
type executor struct {
	session
	*observation
	options  Deployment
	criteria kubeadapter.Criteria
	// patches is set by makeRevision.
	patches *patch.Pass
}

func (e executor) execute(ctx context.Context, next plan.Plan, report *Report) (err error) {
	if next.Action == plan.Refuse {
		return errors.New(next.Reason)
	}
	if next.Warning != "" {
		e.Task.Warn("Release %s/%s: %s", e.Namespace, e.Name, next.Warning)
	}
	if next.MakesRevision() {
		if e.options.serverSide, err = e.chooseApplyMethod(e.options, e.history); err != nil {
			return err
		}
	}
	if next.MarkFailed != "" {
		if err := e.markFailed(next.MarkFailed); err != nil {
			return err
		}
	}
	report.ChangeReason = next.Reason
	if next.MakesRevision() {
		return e.makeRevision(ctx, next.Action, report)
	}
	if e.state.LabelsDiffer {
		if err := e.relabel(); err != nil {
			return err
		}
	}
	if next.Action == plan.Repair {
		if err := e.repair(ctx, report); err != nil {
			return err
		}
	}
	if e.RestartOnConfig {
		if err := e.restart(ctx, report); err != nil {
			return err
		}
	}
	report.Status = statusOf(e.history[0], e.history[0].Config)
	return nil
}

func (e executor) markFailed(stuck string) error {
	if err := e.store.MarkFailed(e.history[0], "Marked as failed: "+stuck); err != nil {
		return fmt.Errorf("%s, and cannot be marked as failed: %w", stuck, err)
	}
	e.Task.SetChanged()
	e.Task.Warn("Release %s/%s: %s, so recover_pending marks it as failed.", e.Namespace, e.Name, stuck)
	return nil
}

// repair restores the stored manifest in place: with no new revision, no hook runs and no random value changes.
func (e executor) repair(ctx context.Context, report *Report) error {
	defer e.showProgress("repairing drift")()
	serverSide, err := e.store.AppliedServerSide(e.history[0])
	if err != nil {
		return err
	}
	repaired, err := drift.Repair(ctx, e.Cluster, e.drifts, serverSide)
	report.Drifted = drift.Names(repaired)
	for _, found := range repaired {
		e.RecordObject(found.Ref, "drift", found.Live, found.Restored)
	}
	if err != nil || !e.options.waits() {
		return err
	}
	var targets []*wait.Target
	for _, found := range repaired {
		targets = append(targets, &wait.Target{Ref: found.Ref, Object: found.Restored, Rule: kubeadapter.Readiness(e.options.WaitForJobs)})
	}
	return e.Await(e.criteria.Apply(targets), e.options.Timeout)
}

func (e executor) makeRevision(ctx context.Context, how plan.Action, report *Report) error {
	// An upgrade makes the repairs itself.
	report.Drifted, report.madeRevision = drift.Names(e.drifts), true
	e.patches = e.desired.Patches.NewPass(e.Namespace)
	run, doing := e.upgrade, "upgrading"
	if how == plan.Install {
		run, doing = e.install, "installing"
	}
	defer e.showProgress(doing)()
	base := e.history.Base()
	stored, err := e.store.FinishRevision(run(ctx))
	if stored != nil && err != nil && e.options.Atomic && !e.Task.CheckMode {
		defer e.ReportChanges()
		return e.undo(ctx, how, err)
	}
	if err := e.reportRevision(base, stored, err); err != nil {
		return err
	}
	if report.Status = e.statusAfter(base, stored); !e.Task.CheckMode {
		report.Stdout = deployOutput(stored, e.history.Installed())
	}
	return nil
}

// reportRevision lists the changes of an action that led from base to stored, which is nil if the action did not get that far.
// It returns the action's error. A preview that fails has changed nothing.
func (e executor) reportRevision(base, stored *release.Release, failure error) error {
	switch {
	case failure != nil && e.Task.CheckMode:
	case stored == nil:
		e.ReportChanges()
	default:
		e.Task.SetChanged()
		e.reportRelease(base, stored)
	}
	return failure
}

func (e executor) statusAfter(base, stored *release.Release) *Status {
	if e.Task.CheckMode {
		return prediction(base, stored, stored.Config)
	}
	return statusOf(stored, stored.Config)
}

// deployOutput is what the helm program prints after an install or upgrade.
func deployOutput(revision *release.Release, upgraded bool) string {
	headline := "does not exist. Installing it now."
	if upgraded {
		headline = "has been upgraded. Happy Helming!"
	}
	output := fmt.Sprintf("Release %q %s\nNAME: %[1]s\nLAST DEPLOYED: %[3]s\nNAMESPACE: %s\nSTATUS: %s\nREVISION: %d\n",
		revision.Name, headline, revision.Info.LastDeployed.Format(time.ANSIC), revision.Namespace, revision.Info.Status, revision.Version)
	if !slices.ContainsFunc(revision.Hooks, isTest) {
		output += "TEST SUITE: None\n"
	}
	return strings.TrimSpace(output+notesOf(revision)) + "\n"
}
