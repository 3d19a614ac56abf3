package render

import (
	"context"
	"reflect"
	"time"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/client-go/rest"

	"kubego/module_utils/internal/leaves"
)

// Variants renders a new revision's chart repeatedly, at other times, as later revisions, and with vary applied to the values' texts. For each
// object it returns all its versions, or its only one. A chart that does not vary is rendered twice, and has no variants.
func (d *Desired) Variants(ctx context.Context, revision *release.Release, capabilities *chartutil.Capabilities, cluster *rest.Config,
	vary func(text string, round int) string,
) (variants [][]map[string]any) {
	installs := revision.Info.Status == release.StatusPendingInstall
	options := chartutil.ReleaseOptions{Name: revision.Name, Namespace: revision.Namespace, Revision: revision.Version, IsInstall: installs, IsUpgrade: !installs}
	varied := *d
	s := &sampler{desired: &varied, env: environment{release: options, capabilities: capabilities, cluster: cluster}, deployedAt: time.Now().Add(-clockStep)}
	for round := range maxSamples {
		varied.Values, _ = leaves.Map(d.Values, func(_ leaves.Path, leaf any) any {
			if text, isText := leaf.(string); isText && round > 0 {
				return vary(text, round)
			}
			return leaf
		}).(map[string]any)
		// An upgrade that is repeated after a failure has a later number. An install's is 1, on which a chart may rely.
		if !installs {
			s.env.release.Revision = revision.Version + 11*round
		}
		// What is not found to vary is held to its value, which is the safe side.
		if !s.draw(ctx, round+1) || len(s.samples[round]) != len(s.samples[0]) || round == 1 && reflect.DeepEqual(s.samples[0].inOrder(), s.samples[1].inOrder()) {
			return nil
		}
	}
	for i, first := range s.samples[0] {
		var versions []map[string]any
		differs := false
		for _, sample := range s.samples {
			versions, differs = append(versions, sample[i].Object.Object), differs || !reflect.DeepEqual(first.Object.Object, sample[i].Object.Object)
		}
		if !differs {
			versions = versions[:1]
		}
		variants = append(variants, versions)
	}
	return variants
}
