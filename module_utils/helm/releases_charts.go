package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/patch"
	"kubego/module_utils/parallel"
)

// chartCache loads each chart once for all the releases that use it. Nothing edits a loaded chart.
type chartCache struct{ charts sync.Map }

type chartKey struct {
	Chart
	ref      string
	insecure bool
	login    download.Access
}

// get calls load, unless it has done so for the same chart. A nil cache keeps nothing.
func (c *chartCache) get(in Input, load func() (*chart.Chart, error)) (*chart.Chart, error) {
	if c == nil {
		return load()
	}
	once, _ := c.charts.LoadOrStore(chartKey{in.Chart, in.Ref, in.Insecure, in.login}, sync.OnceValues(load))
	return once.(func() (*chart.Chart, error))()
}

// loadedInput is what Input.load returned.
type loadedInput struct {
	chart  *chart.Chart
	values map[string]any
	err    error
}

// loadCharts reads every release's chart and values, with one download of each index. It returns all errors at once.
func (b *batch) loadCharts(ctx context.Context) error {
	refreshed, err := b.refreshRepositories(ctx)
	if err != nil {
		return err
	}
	ids, charts, indexes := slices.Concat(b.deploys, b.removals), &chartCache{}, &sync.Map{}
	errs := make([]error, len(ids))
	// A dependency update moves Helm's cache for the whole process, so nothing may run beside it.
	for _, updating := range []bool{true, false} {
		limit := b.Concurrency
		if updating {
			limit = 1
		}
		parallel.Each(len(ids), limit, func(i int) bool {
			m := b.members[ids[i]]
			if m.deployment.DependencyUpdate != updating {
				return true
			}
			// What one release downloads, others use, so the whole task must conceal its credentials.
			files := b.HomeFor(b.task, m.ReleaseNamespace, m.deployment.Downloads)
			files.Repositories.Refreshed, files.Repositories.Downloaded = refreshed, indexes
			if err := m.preload(ctx, files, charts); err != nil {
				errs[i] = fmt.Errorf("release %s: %s", ids[i], m.task.Scrub(err.Error()))
			}
			return true
		})
	}
	return errors.Join(errs...)
}

// refreshRepositories does the work of update_repo_cache once.
func (b *batch) refreshRepositories(ctx context.Context) (repository.Indexes, error) {
	var needed []string
	var files *home.Home
	for _, id := range b.deploys {
		if d := b.members[id].deployment; d.UpdateRepoCache {
			name, _, _ := strings.Cut(d.Ref, "/")
			needed, files = append(needed, name), b.HomeFor(b.task, "", d.Downloads)
		}
	}
	if files == nil {
		return repository.Indexes{}, nil
	}
	return files.Repositories.Refreshed, files.Repositories.Refresh(ctx, func(name string) bool { return slices.Contains(needed, name) })
}

// preload meets the errors that the release's run would meet before it asks the cluster, and keeps the chart for that run.
func (m *member) preload(ctx context.Context, files *home.Home, charts *chartCache) error {
	d := &m.deployment
	s := session{Cluster: &kubeadapter.Cluster{Target: kubeadapter.Target{Task: m.task, Client: m.client, Name: m.ReleaseName, Namespace: m.ReleaseNamespace}}}
	if err := s.setPace(d.Pace); err != nil || m.absent {
		return err
	}
	defer s.showProgress("loading the chart")()
	var errs [4]error
	_, errs[0] = s.NewCriteria(d.WaitFor, d.WaitStrategy)
	_, errs[1] = patch.Parse(d.Patches)
	if d.PostRenderer != "" {
		_, errs[2] = newPostRenderer(ctx, files, d.PostRenderer)
	}
	input, loaded := d.Input, &loadedInput{}
	input.UpdateRepoCache, input.cache = false, charts
	loaded.chart, loaded.values, loaded.err = input.load(ctx, m.task, files)
	if d.loaded = loaded; !errors.Is(loaded.err, repository.ErrWithheld) {
		errs[3] = loaded.err
	}
	return errors.Join(errs[:]...)
}
