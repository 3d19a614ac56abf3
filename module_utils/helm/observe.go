package helm

import (
	"context"
	"maps"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/drift"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/plan"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/render"
	"kubego/module_utils/parallel"
)

// observation is all that a task reads before it decides.
type observation struct {
	history records.History
	desired *render.Desired
	uses    render.Uses
	// state is the part that plan.Decide goes by.
	state  plan.State
	drifts []drift.Drift
	crds   []crdUpgrade
	// crdNote says which CRDs upgrade_crds leaves alone, and why.
	crdNote string
}

// observe reads the release and compares it with desired, to which it first adds the values that are kept. It writes nothing.
func observe(ctx context.Context, s session, d Deployment, desired *render.Desired) (*observation, error) {
	seen := &observation{desired: desired}
	prepared, err := seen.prepareChart()
	if err != nil {
		return nil, err
	}
	// What the chart will ask of the cluster is read side by side with the history.
	stopCaching := s.CacheReads(kubeadapter.Reads{Version: seen.uses.KubeVersion, APIs: seen.uses.APIs, APIVersions: seen.uses.LookupAPIs})
	defer stopCaching()
	if seen.history, err = s.store.Read(); err != nil {
		return nil, err
	}
	s.Mask.AddHistory(seen.history)
	base := seen.history.Base()
	if base != nil {
		s.Redactor.AddValues(base.Config)
	}
	if base != nil && d.Policy.keepsValues(desired) {
		if err := d.Policy.keepValues(desired, base); err != nil {
			return nil, err
		}
		// The kept values may enable other subcharts.
		if prepared, err = seen.prepareChart(); err != nil {
			return nil, err
		}
	}

	d.warnOfOtherSet(s, seen.history)
	seen.state = stateOf(seen.history)
	if seen.state.Outage, err = desired.Outage(s.Cluster, seen.history, prepared, seen.uses); err != nil {
		return nil, err
	}
	if d.UpgradeCRDs {
		if seen.crds, err = s.previewCRDs(ctx, desired, d.ForceConflicts); err != nil {
			return nil, err
		}
		seen.crds = seen.withoutDowngrades(s, seen.crds, prepared)
		seen.state.CRDsDiffer = len(seen.crds) > 0
	}
	if seen.state.Status != release.StatusDeployed {
		return seen, nil
	}
	deployed := seen.history[0]
	seen.state.VersionDiffers = !desired.SameVersion(deployed)
	seen.state.ValuesDiffer = !desired.SameValues(deployed)
	seen.state.ContentDiffers = !desired.SameContent(deployed, prepared)
	seen.state.PatchesDiffer = !desired.SamePatches(deployed)
	seen.state.LabelsDiffer, seen.state.LabelsNeedRevision = !maps.Equal(deployed.Labels, d.relabelled(deployed.Labels)), !s.store.CanRelabel()
	if seen.state.CRDsDiffer {
		return seen, nil // the rest is for observeAfterCRDs
	}
	return seen, seen.compareWithCluster(ctx, s, d)
}

// observeAfterCRDs is observe once the CRDs are upgraded, on which the rendering and the live objects may depend.
func observeAfterCRDs(ctx context.Context, s session, d Deployment, desired *render.Desired) (*observation, error) {
	d.UpgradeCRDs = false
	seen, err := observe(ctx, s, d, desired)
	if err == nil {
		seen.state.CRDsDiffer = true
	}
	return seen, err
}

// prepareChart returns the chart with the subcharts that the values enable, and notes what it asks of the cluster.
func (o *observation) prepareChart() (*chart.Chart, error) {
	prepared, err := o.desired.Prepared()
	if err == nil {
		o.uses = render.UsesOf(prepared, o.desired.Values)
	}
	return prepared, err
}

// compareWithCluster makes the two comparisons that need more requests, side by side: of the rendering, and of the live objects.
func (o *observation) compareWithCluster(ctx context.Context, s session, d Deployment) error {
	unchanged := func() bool {
		action := plan.Decide(o.state, d.planOptions()).Action
		return action == plan.None || action == plan.Relabel
	}
	var comparisons []func()
	var renderErr, driftErr error
	var rendering render.Comparison
	// Rendering is costly, so it is left out once the plan no longer depends on it.
	if unchanged() && !o.state.Outage.KindsNeeded {
		comparisons = append(comparisons, func() { rendering, renderErr = o.desired.Compare(ctx, s.Cluster, o.history, o.uses) })
	}
	if d.RepairDrift {
		comparisons = append(comparisons, func() { o.drifts, driftErr = drift.Detect(ctx, s.Cluster, o.history[0]) })
	}
	parallel.Each(len(comparisons), len(comparisons), func(i int) bool {
		comparisons[i]()
		return true
	})
	if renderErr != nil {
		return renderErr
	}
	o.state.RenderingDiffers, o.state.WouldLose = rendering.Differs, rendering.WouldLose
	// What keeps the old manifest from being restored need not concern a new one.
	if driftErr != nil && unchanged() {
		return driftErr
	}
	o.state.Drifted = len(o.drifts) > 0
	return nil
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
	return plan.State{Revision: newest.Version, Status: newest.Info.Status, PendingFor: time.Since(began.Time), EverDeployed: history.Newest(release.StatusDeployed, release.StatusSuperseded) != nil}
}

func (p ValuesPolicy) keepsValues(desired *render.Desired) bool {
	return p == ReuseValues || p == ResetThenReuseValues || p == KeepIfNone && len(desired.Values) == 0
}

// keepValues gives desired what the policy keeps of the base revision's values.
func (p ValuesPolicy) keepValues(desired *render.Desired, base *release.Release) error {
	desired.KeepValues(base)
	if p == ReuseValues {
		return desired.KeepDefaults(base)
	}
	return nil
}
