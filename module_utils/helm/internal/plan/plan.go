// Package plan decides what a helm task with state present does, and why. It reads and writes nothing:
// its caller observes the release, calls Decide, and executes the answer.
package plan

import (
	"fmt"
	"time"

	"helm.sh/helm/v3/pkg/release"
)

// Action is what a task does to a release.
type Action int

const (
	// None leaves the release as it is.
	None Action = iota
	// Install makes a first revision, or a new first one after an uninstall.
	Install
	// Upgrade makes the next revision.
	Upgrade
	// Repair restores live objects from the stored manifest, with no new revision.
	Repair
	// UpgradeCRDs applies the chart's crds/, and leaves the release as it is. Any other write also comes after that.
	UpgradeCRDs
	// Relabel edits the labels of the newest revision. A Repair or UpgradeCRDs does so too, if they differ.
	Relabel
	// Refuse fails the task before any write.
	Refuse
	// Rollback makes the next revision from an earlier one. Decide never chooses it.
	Rollback
)

// Plan is an action and its reason.
type Plan struct {
	Action Action
	// Reason is the result's change_reason, or for Refuse the error. It is empty for None.
	Reason string
	// MarkFailed asks that the newest revision, which is stuck, is first marked as failed. It says how it is stuck.
	MarkFailed string
	// Warning is for the user, whatever the action.
	Warning string
}

// MakesRevision reports whether the plan installs or upgrades.
func (p Plan) MakesRevision() bool { return p.Action == Install || p.Action == Upgrade }

// Options are the task's options that bear on the decision.
type Options struct {
	Force, Replace bool
	// RecoverPending is how long a revision may be pending before it counts as stuck. Nil is forever.
	RecoverPending *time.Duration
}

// State is what was observed of a release. The zero value is one that was never installed.
type State struct {
	// Revision and Status are those of the newest revision.
	Revision int
	Status   release.Status
	// PendingFor is how long ago the operation began that is still in progress, if one is.
	PendingFor time.Duration
	// EverDeployed is false for a release that has only failed.
	EverDeployed bool

	// These compare the task with the newest revision, if that is deployed.
	VersionDiffers, ValuesDiffer, ContentDiffers, PatchesDiffer, LabelsDiffer bool
	// LabelsNeedRevision says that the storage cannot edit a revision's labels.
	LabelsNeedRevision bool
	// RenderingDiffers is costly to learn, so it need only be set where the plan would otherwise make no revision.
	RenderingDiffers bool
	// WouldLose names what an upgrade would delete or generate anew, where the release's own objects make the rendering differ.
	WouldLose string
	// Drifted says that live objects differ from the stored manifest. It is set only under repair_drift.
	Drifted bool
	// CRDsDiffer says that the cluster's CRDs differ from the chart's crds/. It is set only under upgrade_crds.
	CRDsDiffer bool

	Outage Outage
}

// Outage is an API that is registered but down, and that the chart asks about in .Capabilities. The zero value is none.
type Outage struct {
	API string
	// KindsNeeded says that the chart asks for a kind of the API, so that it cannot be rendered truly.
	// Otherwise it is rendered with the API's version counted as served.
	KindsNeeded bool
}

// Decide returns the plan for a release.
func Decide(state State, options Options) Plan {
	if !state.inProgress() {
		return decideAtRest(state, options)
	}
	const busy = "another operation (install/upgrade/rollback) is in progress"
	stuck := fmt.Sprintf("revision %d has been %s for %s", state.Revision, state.Status, state.PendingFor.Round(time.Second))
	switch limit := options.RecoverPending; {
	case limit == nil:
		return refuse("%s, or was killed: %s; if no other run owns it, set recover_pending to a shorter time than that, or roll back with helm", busy, stuck)
	case state.PendingFor < *limit:
		return refuse("%s: %s, which is less than recover_pending (%s), so it was left alone", busy, stuck, *limit)
	}
	state.Status = release.StatusFailed
	next := decideAtRest(state, options)
	if next.MakesRevision() {
		next.MarkFailed = stuck
	}
	return next
}

// decideAtRest is Decide for a release on which no operation is in progress.
func decideAtRest(state State, options Options) Plan {
	outage := state.Outage
	if outage.API == "" {
		return choose(state, options)
	}
	const wayOut = "restore the API or delete its APIService"
	// During the outage, a rendering that differs may differ because of it.
	inDoubt := state.RenderingDiffers || outage.KindsNeeded
	state.RenderingDiffers = false
	next := choose(state, options)
	switch {
	case next.MakesRevision() && outage.KindsNeeded:
		return refuse("it needs a new revision (%s), but the chart asks which kinds the API %s serves, and that API is unavailable; %s", next.Reason, outage.API, wayOut)
	case next.MakesRevision():
		next.Warning = fmt.Sprintf("the API %s is unavailable. The chart was rendered with it counted as served, but with none of its kinds.", outage.API)
	case inDoubt:
		next.Warning = fmt.Sprintf("the API %s is unavailable and the chart asks about it, so a change in the rendered manifest alone starts no upgrade; %s.", outage.API, wayOut)
	}
	return next
}

func choose(state State, options Options) Plan {
	if lost := state.WouldLose; lost != "" {
		state.RenderingDiffers, state.WouldLose = false, ""
		next := choose(state, options)
		if !next.MakesRevision() {
			next.Warning = "the chart renders differently now that it finds its own objects, but is not upgraded for that, " +
				"which would delete or regenerate " + lost + ". Set force to upgrade all the same."
		}
		return next
	}
	reason := revisionReason(state, options)
	switch {
	case reason == "" && state.Drifted:
		return Plan{Action: Repair, Reason: "its objects have drifted"}
	case reason == "" && state.CRDsDiffer:
		return Plan{Action: UpgradeCRDs, Reason: "its CRDs differ"}
	case reason == "" && state.LabelsDiffer:
		return Plan{Action: Relabel, Reason: "its labels differ"}
	case reason == "":
		return Plan{Action: None}
	case !state.installed(), options.Replace && !state.EverDeployed:
		return Plan{Action: Install, Reason: reason}
	}
	return Plan{Action: Upgrade, Reason: reason}
}

// revisionReason says why the release needs a new revision, or "" if it does not.
func revisionReason(state State, options Options) string {
	switch {
	case !state.installed():
		return "it is not installed"
	case options.Force:
		return "force is set"
	case state.Status != release.StatusDeployed:
		return "its last revision is " + state.Status.String()
	case state.VersionDiffers:
		return "the chart's version differs"
	case state.ValuesDiffer:
		return "the values differ"
	case state.ContentDiffers:
		return "the chart's content differs"
	case state.PatchesDiffer:
		return "the patches differ"
	case state.LabelsDiffer && state.LabelsNeedRevision:
		return "its labels differ"
	case state.RenderingDiffers:
		return "the rendered manifest differs"
	}
	return ""
}

func (s State) installed() bool { return s.Revision > 0 && s.Status != release.StatusUninstalled }

func (s State) inProgress() bool {
	return s.Status.IsPending() || s.Status == release.StatusUninstalling
}

func refuse(format string, args ...any) Plan {
	return Plan{Action: Refuse, Reason: fmt.Sprintf(format, args...)}
}
