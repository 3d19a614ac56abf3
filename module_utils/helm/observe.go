package helm

import (
	"context"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/drift"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/render"
)

// observation is all that a task reads before it decides.
type observation struct {
	history records.History
	desired *render.Desired
	uses    render.Uses
	// state is the part that plan.Decide goes by.
	state  plan.State
	drifts []drift.Drift
}

// observe reads the release and compares it with desired, to which it first adds the values that are kept. It writes nothing.
func observe(ctx context.Context, s session, d Deployment, desired *render.Desired) (*observation, error) {
	history, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	seen := &observation{history: history, desired: desired, state: stateOf(history)}
	if base := history.Base(); base != nil {
		s.Redactor.AddValues(base.Config)
		if err := d.Policy.apply(desired, base); err != nil {
			return nil, err
		}
	}
	prepared, err := desired.Prepared()
	if err != nil {
		return nil, err
	}
	state := &seen.state
	seen.uses = render.UsesOf(prepared, desired.Values)
	if state.Outage, err = desired.Outage(s.Cluster, history, prepared, seen.uses); err != nil {
		return nil, err
	}
	if state.Status != release.StatusDeployed {
		return seen, nil
	}
	deployed := history[0]
	state.VersionDiffers = !desired.SameVersion(deployed)
	state.ValuesDiffer = !desired.SameValues(deployed)
	state.ContentDiffers = !desired.SameContent(deployed, prepared)

	// Rendering is the costly comparison, so it is left out once the plan no longer depends on it.
	if plan.Decide(*state, d.planOptions()).Action == plan.None && !state.Outage.KindsNeeded {
		same, err := desired.SameRendering(ctx, s.Cluster, history, seen.uses)
		if err != nil {
			return nil, err
		}
		state.RenderingDiffers = !same
	}
	if d.RepairDrift {
		seen.drifts, err = drift.Detect(ctx, s.Target, deployed)
		// What keeps the old manifest from being restored need not concern a new one.
		if err != nil && plan.Decide(*state, d.planOptions()).Action == plan.None {
			return nil, err
		}
		state.Drifted = len(seen.drifts) > 0
	}
	return seen, nil
}

// stateOf fills in what the history alone tells.
func stateOf(history records.History) plan.State {
	if len(history) == 0 {
		return plan.State{}
	}
	newest := history[0]
	began := newest.Info.LastDeployed
	if newest.Info.Status == release.StatusUninstalling {
		began = newest.Info.Deleted
	}
	return plan.State{Revision: newest.Version, Status: newest.Info.Status, PendingFor: time.Since(began.Time), EverDeployed: history.LastSuccessful() != nil}
}

// apply gives desired what the policy keeps of the base revision's values.
func (p ValuesPolicy) apply(desired *render.Desired, base *release.Release) error {
	if p == ResetValues || p == KeepIfNone && len(desired.Values) > 0 {
		return nil
	}
	desired.KeepValues(base)
	if p == ReuseValues {
		return desired.KeepDefaults(base)
	}
	return nil
}
