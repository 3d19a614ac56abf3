package render

import (
	"context"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/kube"
)

// Comparison is how today's rendering relates to the deployed one.
type Comparison struct {
	Differs bool
	// WouldLose names what an upgrade would delete or generate anew, where the release's own objects cause the difference.
	WouldLose string
}

// Compare tells whether the chart still renders to the newest revision's manifest and hooks, apart from what is random,
// depends on the clock, or is left out once the release's objects exist. That revision must have the same chart and values.
//
// If the revision's labels show that every input is as it was, the renderings are not compared: only chance,
// the clock or the order of a map could tell them apart.
func (d *Desired) Compare(ctx context.Context, cluster *kubeadapter.Cluster, history records.History, uses Uses) (same Comparison, err error) {
	deployed := history[0]
	source, labelled := fingerprint.SourceOf(deployed)
	// What a post-renderer depends on is unknown.
	sameSource := labelled && source == d.Source() && d.PostRenderer == nil
	if sameSource && !uses.Cluster() {
		return same, nil
	}
	capabilities, err := cluster.Capabilities(uses.KubeVersion, uses.APIs)
	if err != nil {
		return same, err
	}
	recorder := NewRecorder(uses)
	if sameSource && !uses.Lookup && recorder.recordedIn(deployed, capabilities) {
		return same, nil
	}

	// Only a rendering shows what the chart looks up.
	asDeployed := &sampler{
		desired: d, env: environment{release: history.RenderedAs(), capabilities: capabilities, cluster: cluster.Config()},
		deployedAt: deployed.Info.LastDeployed.Time, dropInstallHooks: labelled,
	}
	today := asDeployed.through(recorder.Wrap)
	err = today.add()
	if err == nil && sameSource && recorder.recordedIn(deployed, capabilities) {
		return same, nil
	}
	if err != nil && today.env.release.IsInstall {
		// A chart may refuse to install over the objects that it looks up, which are now its own.
		today.env.release.IsInstall, today.env.release.IsUpgrade = false, true
		err = today.add()
	}
	if err != nil {
		return same, err
	}

	stored, err := asDeployed.parse(deployed.Manifest, deployed.Hooks)
	if err != nil {
		return same, err
	}
	own := ownObjects{history: history, stored: stored, storedByID: stored.byID(), asDeployed: asDeployed, today: today, found: map[objectID]*kube.Object{}}
	own.newPassword = uses.Lookup && hashesAnotherPassword(ctx, stored, today, own.hiding(stored, own.isOwn))
	switch {
	case !own.newPassword && today.couldProduce(ctx, nil, stored):
		return same, nil
	case !uses.Lookup && !uses.APIs:
		return Comparison{Differs: true}, ctx.Err()
	}
	return own.judge(ctx), ctx.Err()
}
