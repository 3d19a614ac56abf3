package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"kubego/module_utils/ansible"
	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/plugins"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/home/staging"
	"kubego/module_utils/helm/internal/patch"
	"kubego/module_utils/helm/internal/redact"
)

// Chart is the options that say, beside chart_ref, where a chart comes from.
type Chart struct {
	// The URL of the repository that holds the chart. It need not have been added.
	ChartRepoURL string `opt:"chart_repo_url"`
	// The chart's version, or a constraint such as `^1.2`. Without it, the newest that is not a prerelease.
	ChartVersion string `opt:"chart_version"`
	// Whether to first download the dependencies of a chart in a folder, as `helm dependency update`
	// does. Check mode does so in a copy. This does not count as a change by itself.
	DependencyUpdate bool `opt:"dependency_update" aliases:"dep_up" default:"false"`
	// Whether to first download every repository's index. This does not count as a change by itself.
	// A repository that the chart does not come from is skipped, with a warning, after 5 seconds of silence or 20 in all.
	UpdateRepoCache bool `opt:"update_repo_cache" default:"false"`
	// Whether to reach an OCI registry over plain HTTP.
	PlainHTTP bool `opt:"plain_http" default:"false"`
}

// Patching is the option patches.
type Patching struct {
	// Edits to what the chart renders, hooks included, as in a kustomization. They apply in order. One that matches no object fails the task.
	//kubego:added 0.6.0
	Patches []patch.Option `opt:"patches"`
}

func (p Patching) parsePatches(redactor *redact.Redactor) (patch.List, error) {
	patches, err := patch.Parse(p.Patches)
	for _, value := range patches.Values() {
		redactor.AddValues(map[string]any{"patches": value})
	}
	return patches, err
}

// Input is all that decides what a chart renders to, beside the cluster.
type Input struct {
	// Ref is a folder, an archive, or whatever repository.Source takes.
	Ref string
	Chart
	Values
	Patching
	// Insecure skips the check of the repository's certificate.
	Insecure bool

	// login is what flags inside the options gave for the chart's repository.
	login download.Access
	// cache and loaded are for a task with many releases, which loads them all before it runs any.
	cache  *chartCache
	loaded *loadedInput
}

// Flags returns the helm program's flags for the input, less the values.
func (in Input) Flags() Flags {
	return Flags{
		"repo": in.ChartRepoURL, "version": in.ChartVersion, "dependency-update": in.DependencyUpdate,
		"plain-http": in.PlainHTTP, "insecure-skip-tls-verify": in.Insecure,
	}
}

func (in Input) load(ctx context.Context, task *ansible.Task, files *home.Home) (*chart.Chart, map[string]any, error) {
	if in.loaded != nil {
		return in.loaded.chart, in.loaded.values, in.loaded.err
	}
	loadChart := func() (*chart.Chart, error) { return in.loadChart(ctx, task, files) }
	values, err := in.merge(ctx, task, files)
	if err == nil && in.UpdateRepoCache {
		needed, _, _ := strings.Cut(in.Ref, "/")
		err = files.Repositories.Refresh(ctx, func(name string) bool { return name == needed })
	}
	if err != nil {
		return nil, nil, err
	}
	loaded, err := in.cache.get(in, loadChart)
	if found := foundChart(task); found != "" && (errors.Is(err, errNoPath) || errors.Is(err, repository.ErrNoRepository)) {
		in.Ref = found
		loaded, err = in.cache.get(in, loadChart)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("chart %s: %w", in.Ref, err)
	}
	if kind := loaded.Metadata.Type; kind != "" && kind != "application" {
		return nil, nil, fmt.Errorf("chart %s: %s charts are not installable", in.Ref, kind)
	}
	if err := action.CheckDependencies(loaded, loaded.Metadata.Dependencies); err != nil {
		return nil, nil, fmt.Errorf("chart %s has dependencies that are %w; set dependency_update", in.Ref, err)
	}
	if loaded.Metadata.Deprecated {
		task.Warn("Chart %s is deprecated.", loaded.Name())
	}
	return loaded, values, nil
}

// unlessWithheld lets a preview go on without a chart that only the real run can download. The task then counts as a change.
func unlessWithheld(task *ansible.Task, err error) error {
	if !errors.Is(err, repository.ErrWithheld) {
		return err
	}
	task.Warn("The task is not previewed: %v", err)
	task.SetChanged()
	return nil
}

var errNoPath = errors.New("not found")

// foundChart is where the controller found chart_ref by a search like files/, or "". A folder of that name may hold other things.
func foundChart(task *ansible.Task) string {
	for _, found := range task.Attachments("chart_ref") {
		if _, err := os.Stat(filepath.Join(found.Path, "Chart.yaml")); !errors.Is(err, os.ErrNotExist) {
			return found.Path // for an archive, the error is that it is no folder
		}
	}
	return ""
}

func (in Input) loadChart(ctx context.Context, task *ansible.Task, files *home.Home) (loaded *chart.Chart, err error) {
	access := download.Access{Insecure: in.Insecure, PlainHTTP: in.PlainHTTP}
	info, missing := os.Stat(in.Ref)
	if spelledAsPath := filepath.IsAbs(in.Ref) || strings.HasPrefix(in.Ref, "."); !spelledAsPath && (missing != nil || in.ChartRepoURL != "") {
		access = in.login
		access.Insecure, access.PlainHTTP = in.Insecure, in.PlainHTTP
		archive, err := files.Repositories.Download(ctx, repository.Source{Ref: in.Ref, RepoURL: in.ChartRepoURL, Version: in.ChartVersion, Access: access}, false)
		if err != nil {
			return nil, err
		}
		return loader.LoadArchive(bytes.NewReader(archive.Data))
	}
	switch {
	case errors.Is(missing, os.ErrNotExist):
		return nil, fmt.Errorf("path %q %w", in.Ref, errNoPath)
	case missing != nil:
		return nil, missing
	case !in.DependencyUpdate || !info.IsDir():
		loaded, err = loader.Load(in.Ref)
	case task.CheckMode:
		loaded, err = loadUpdatedCopy(ctx, files, in.Ref, access)
	default:
		loaded, err = loadUpdated(ctx, files, in.Ref, access)
	}
	if err == nil && in.ChartVersion != "" && !plugins.Satisfies(loaded.Metadata.Version, in.ChartVersion) {
		task.Warn("chart_version %s does not apply to the local chart %s, which is of version %s.", in.ChartVersion, in.Ref, loaded.Metadata.Version)
	}
	return loaded, err
}

func loadUpdated(ctx context.Context, files *home.Home, folder string, access download.Access) (*chart.Chart, error) {
	unlock, err := atomicfile.Lock(filepath.Join(folder, "Chart.yaml"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := files.Repositories.UpdateDependencies(ctx, folder, access); err != nil {
		return nil, err
	}
	return loader.LoadDir(folder)
}

var relativeRepository = regexp.MustCompile(`file://([^/])`)

// loadUpdatedCopy leaves the folder alone. The copy lies elsewhere, so its relative dependencies are
// made absolute for the update.
func loadUpdatedCopy(ctx context.Context, files *home.Home, folder string, access download.Access) (loaded *chart.Chart, err error) {
	original, err := loader.LoadDir(folder)
	if err != nil {
		return nil, err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	err = staging.InTempFolder(func(copied string) error {
		declarations := map[string][]byte{}
		for _, file := range original.Raw {
			path, data := filepath.Join(copied, file.Name), file.Data
			if file.Name == "Chart.yaml" || file.Name == "requirements.yaml" {
				declarations[path] = data
				data = relativeRepository.ReplaceAll(data, []byte("file://"+strings.ReplaceAll(folder, "$", "$$")+"/${1}"))
			}
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
				return err
			}
		}
		if err := files.Repositories.UpdateDependencies(ctx, copied, access); err != nil {
			return err
		}
		for path, data := range declarations {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				return err
			}
		}
		loaded, err = loader.LoadDir(copied)
		return err
	})
	return loaded, err
}
