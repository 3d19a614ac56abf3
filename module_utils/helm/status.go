package helm

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/records"
	"kubego/module_utils/helm/internal/valuemap"
)

// Status is a release's newest revision.
type Status struct {
	// The release's name.
	Name string `json:"name"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// The revision's number.
	Revision string `json:"revision"`
	// When it was deployed.
	Updated string `json:"updated"`
	// Its state, such as `deployed` or `failed`.
	Status string `json:"status"`
	// The chart's name and version, joined by a hyphen.
	Chart string `json:"chart"`
	// The version of the application in the chart.
	AppVersion string `json:"app_version"`
	// The values that were supplied. For a change that check mode predicts, those before and after
	// it, under `current` and `declared`.
	Values map[string]any `json:"values"`
	// The same, under a name that Jinja does not take for a dictionary's method.
	ReleaseValues map[string]any `json:"release_values"`
}

// Details is a revision with what it holds.
type Details struct {
	Status
	// The release's objects, Secrets included.
	Manifest []any `json:"manifest"`
	// Its hooks' objects.
	Hooks []any `json:"hooks"`
	// Its notes, as `helm get notes` prints them.
	Notes string `json:"notes"`
}

func chartName(revision *release.Release) string {
	if revision.Chart == nil || revision.Chart.Metadata == nil {
		return "MISSING"
	}
	return revision.Chart.Name() + "-" + revision.Chart.Metadata.Version
}

func statusOf(revision *release.Release, values map[string]any) *Status {
	values = valuemap.AsStored(values)
	return &Status{
		Name: revision.Name, Namespace: revision.Namespace, Revision: strconv.Itoa(revision.Version),
		Updated: revision.Info.LastDeployed.Round(0).String(), Status: revision.Info.Status.String(),
		Chart: chartName(revision), AppVersion: revision.Chart.AppVersion(), Values: values, ReleaseValues: values,
	}
}

// prediction is the status of a change in check mode. Before may be nil.
func prediction(before, after *release.Release, declared map[string]any) *Status {
	values := map[string]any{"current": map[string]any{}, "declared": valuemap.AsStored(declared)}
	if before != nil {
		values["current"] = valuemap.AsStored(before.Config)
	}
	return statusOf(after, values)
}

func notesOf(revision *release.Release) string {
	if revision.Info.Notes == "" {
		return ""
	}
	return "NOTES:\n" + revision.Info.Notes + "\n"
}

// Read returns the release if its state is one of those that `helm list` takes as flags, and else nil.
func (r Release) Read(ctx context.Context, task *ansible.Task, states []string, allValues bool) (*Details, error) {
	return r.read(ctx, task, states, allValues, func(session, records.History) {})
}

// read is Read, and shows the history that it found to seen.
func (r Release) read(ctx context.Context, task *ansible.Task, states []string, allValues bool, seen func(session, records.History)) (details *Details, err error) {
	err = r.withSession(ctx, task, func(s session) error {
		history, err := s.store.Read()
		if err != nil {
			return err
		}
		seen(s, history)
		if revision := revisionIn(history, states); revision != nil {
			details, err = detailsOf(revision, allValues)
		}
		return err
	})
	return details, err
}

// revisionIn returns the revision that `helm list` shows with these states as flags, or nil.
func revisionIn(history records.History, states []string) *release.Release {
	switch {
	case len(history) == 0:
		return nil
	case slices.Equal(states, []string{"superseded"}):
		// As in helm, older revisions are searched only when superseded is the one state that is asked for.
		return history.Newest(release.StatusSuperseded)
	case len(states) == 0:
		states = []string{"deployed", "failed"}
	}
	state, _, _ := strings.Cut(history[0].Info.Status.String(), "-")
	if slices.Contains(states, state) || slices.Contains(states, "all") {
		return history[0]
	}
	return nil
}

func detailsOf(revision *release.Release, allValues bool) (details *Details, err error) {
	values := revision.Config
	if allValues {
		if values, err = chartutil.CoalesceValues(revision.Chart, values); err != nil {
			return nil, err
		}
	}
	objects, err := manifests.Parse(revision.Manifest)
	if err != nil {
		return nil, err
	}
	hooks, err := manifests.Parse(manifests.OfHooks(revision.Hooks))
	if err != nil {
		return nil, err
	}
	return &Details{*statusOf(revision, values), manifests.Contents(objects), manifests.Contents(hooks), notesOf(revision)}, nil
}
