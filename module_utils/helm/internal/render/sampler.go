package render

import (
	"context"
	"net/http"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/client-go/rest"

	"kubego/module_utils/helm/internal/rendermatch"
)

const (
	// maxSamples makes it unlikely that random texts agree on a character by chance.
	maxSamples = 8
	// clockStep changes every part of a date.
	clockStep = 400*24*time.Hour + 7*time.Hour + 11*time.Minute + 13*time.Second
)

// sampler renders a chart repeatedly, to show which parts of the output vary by themselves.
type sampler struct {
	desired    *Desired
	env        environment
	deployedAt time.Time
	// dropInstallHooks is for a chart that is known to be the deployed one, subcharts and all. No upgrade
	// would run those hooks, and they often look up what they made themselves.
	dropInstallHooks bool
	samples          []rendering
}

// through returns a sampler with no samples, whose lookups pass through another transport unless wrap is nil.
func (s *sampler) through(wrap func(http.RoundTripper) http.RoundTripper) *sampler {
	other := *s
	other.samples, other.env.cluster = nil, rest.CopyConfig(s.env.cluster)
	other.env.cluster.Wrap(wrap)
	return &other
}

// add renders first for today, then for the time of the deployed revision, and then for ever earlier times.
func (s *sampler) add() error {
	env := s.env
	if count := len(s.samples); count > 0 {
		env.clockBack = time.Since(s.deployedAt) + time.Duration(count-1)*clockStep
	}
	manifest, hooks, err := s.desired.render(env)
	if err != nil {
		return err
	}
	sample, err := s.parse(manifest, hooks)
	if err == nil {
		s.samples = append(s.samples, sample)
	}
	return err
}

func (s *sampler) parse(manifest string, hooks []*release.Hook) (rendering, error) {
	parsed, err := parseRendering(manifest, hooks, s.env.release.Namespace)
	if s.dropInstallHooks {
		parsed = slices.DeleteFunc(parsed, renderedObject.runsOnlyOnInstall)
	}
	return parsed, err
}

// draw adds samples until there are count, and reports whether the chart rendered that often.
func (s *sampler) draw(ctx context.Context, count int) bool {
	for len(s.samples) < count {
		if ctx.Err() != nil || s.add() != nil {
			return false
		}
	}
	return true
}

func (s *sampler) each(form func(rendering) any) []any {
	forms := make([]any, len(s.samples))
	for i, sample := range s.samples {
		forms[i] = form(sample)
	}
	return forms
}

// couldProduce reports whether chance and the clock alone could have given each of the renderings, apart from
// the objects of the ignored parts. It adds samples until they show that, or there are maxSamples.
func (s *sampler) couldProduce(ctx context.Context, ignored []part, renderings ...rendering) bool {
	form := func(r rendering) any { return r.without(ignored).inOrder() }
	for count := max(1, len(s.samples)); count <= maxSamples && s.draw(ctx, count); count++ {
		samples := s.each(form)
		if !slices.ContainsFunc(renderings, func(r rendering) bool { return !rendermatch.Fits(form(r), samples) }) {
			return true
		}
	}
	return false
}
