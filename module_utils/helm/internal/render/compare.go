package render

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/client-go/rest"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/rendermatch"
	"kubego/module_utils/helm/internal/sdk"
	"kubego/module_utils/kube"
)

const (
	// maxSamples makes it unlikely that random texts agree on a character by chance.
	maxSamples = 8
	// clockStep changes every part of a date.
	clockStep = 400*24*time.Hour + 7*time.Hour + 11*time.Minute + 13*time.Second
)

// SameRendering reports whether the chart still renders to the newest revision's manifest and hooks, apart
// from what is random or depends on the clock. That revision must have the same chart and values.
//
// If the revision's labels show that every input is as it was, the renderings are not compared: only chance,
// the clock or the order of a map could tell them apart.
func (d *Desired) SameRendering(ctx context.Context, cluster *sdk.Cluster, history records.History, uses Uses) (bool, error) {
	deployed := history[0]
	source, labelled := fingerprint.SourceOf(deployed)
	// What a post-renderer depends on is unknown.
	sameSource := labelled && source == d.Source() && d.PostRenderer == nil
	if sameSource && !uses.Cluster() {
		return true, nil
	}
	capabilities, err := cluster.Capabilities(uses.KubeVersion, uses.APIs)
	if err != nil {
		return false, err
	}
	recorder := NewRecorder(uses)
	if sameSource && !uses.Lookup && recorder.recordedIn(deployed, capabilities) {
		return true, nil
	}

	// Only a rendering shows what the chart looks up.
	asDeployed := sampler{d, environment{release: history.RenderedAs(), capabilities: capabilities, cluster: cluster.Config()}, deployed, labelled}
	current, err := asDeployed.through(recorder.Wrap).sample(0)
	if err == nil && sameSource && recorder.recordedIn(deployed, capabilities) {
		return true, nil
	}
	today := asDeployed
	if err != nil && today.env.release.IsInstall {
		// A chart may refuse to install over the objects that it looks up, which are now its own.
		today.env.release.IsInstall, today.env.release.IsUpgrade = false, true
		current, err = today.sample(0)
	}
	if err != nil {
		return false, err
	}

	stored, err := normalize(deployed.Manifest, deployed.Hooks, labelled)
	if err != nil {
		return false, err
	}
	if today.couldProduce(ctx, []any{current}, stored) {
		return true, nil
	}
	created := createdData(history)
	if !uses.Lookup || len(created) == 0 {
		return false, ctx.Err()
	}
	// Today's rendering must fit too, or what a chart adds once its objects exist would never be deployed.
	beforeItsObjects := asDeployed.through(func(next http.RoundTripper) http.RoundTripper { return hideOwnObjects{next, created} })
	return beforeItsObjects.couldProduce(ctx, nil, stored, current), ctx.Err()
}

// sampler renders a chart repeatedly, to show which parts of the output vary by themselves.
type sampler struct {
	desired  *Desired
	env      environment
	deployed *release.Release
	// sameSubcharts says that the revision's label shows the whole chart to be the same.
	sameSubcharts bool
}

// through returns a sampler whose lookups pass through another transport.
func (s sampler) through(wrap func(http.RoundTripper) http.RoundTripper) sampler {
	s.env.cluster = rest.CopyConfig(s.env.cluster)
	s.env.cluster.Wrap(wrap)
	return s
}

// sample renders for today at index 0, for the time of the deployed revision at 1, and for ever earlier times after that.
func (s sampler) sample(index int) (any, error) {
	env := s.env
	if index > 0 {
		env.clockBack = time.Since(s.deployed.Info.LastDeployed.Time) + time.Duration(index-1)*clockStep
	}
	text, hooks, err := s.desired.render(env)
	if err != nil {
		return nil, err
	}
	return normalize(text, hooks, s.sameSubcharts)
}

// couldProduce reports whether chance and the clock alone could have given each of the renderings.
// It adds to the samples until they show that, or there are maxSamples.
func (s sampler) couldProduce(ctx context.Context, samples []any, renderings ...any) bool {
	differs := func(rendering any) bool { return !rendermatch.Fits(rendering, samples) }
	for len(samples) == 0 || slices.ContainsFunc(renderings, differs) {
		if len(samples) == maxSamples || ctx.Err() != nil {
			return false
		}
		next, err := s.sample(len(samples))
		if err != nil {
			return false // it differs today, and does not render for another time
		}
		samples = append(samples, next)
	}
	return true
}

// normalize drops comments and layout, and the order of kinds, in which versions of Helm differ.
// Where the chart is known to be the same, it also drops install hooks: no upgrade would run them,
// and they often look up what they made themselves.
func normalize(manifestText string, hooks []*release.Hook, dropInstallHooks bool) (any, error) {
	if dropInstallHooks {
		hooks = slices.DeleteFunc(slices.Clone(hooks), runsOnlyOnInstall)
	}
	var parts []any
	for _, text := range []string{manifestText, manifests.OfHooks(hooks)} {
		objects, err := manifests.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("the manifest is not valid YAML: %w", err)
		}
		slices.SortStableFunc(objects, func(a, b *kube.Object) int { return cmp.Compare(a.GetKind(), b.GetKind()) })
		parts = append(parts, manifests.Contents(objects))
	}
	return parts, nil
}

func runsOnlyOnInstall(hook *release.Hook) bool {
	return !slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool {
		return event != release.HookPreInstall && event != release.HookPostInstall
	})
}
