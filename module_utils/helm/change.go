package helm

import (
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/fingerprint"
)

// wish is what a task wants deployed.
type wish struct {
	// source has not been through the SDK's hands.
	source *chart.Chart
	values map[string]any
	// defaults replaces the chart's values.yaml, under reuse_values.
	defaults     map[string]any
	postRenderer postrender.PostRenderer
	digest       string
}

// inputs returns a chart for the SDK to edit.
func (w *wish) inputs() (*chart.Chart, error) {
	c, err := reload(w.source)
	if err == nil && w.defaults != nil {
		c.Values = asStored(w.defaults)
	}
	return c, err
}

// prepared returns the chart as a record would hold it, with the subcharts that the values enable.
func (w *wish) prepared() (*chart.Chart, error) {
	c, err := w.inputs()
	if err != nil {
		return nil, err
	}
	return c, chartutil.ProcessDependenciesWithMerge(c, w.values)
}

// inherit brings in the deployed values here rather than in the SDK, so that comparing and upgrading see the same ones.
func (w *wish) inherit(base *release.Release, policy ValuesPolicy) (err error) {
	switch {
	case base == nil, policy == ResetValues, policy == KeepIfNone && len(w.values) > 0:
		return nil
	case policy == ReuseValues:
		w.defaults, err = chartutil.CoalesceValues(base.Chart, base.Config)
	}
	// Helm drops a null that meets a deployed value and keeps it the next time, so it would never settle.
	w.values = overlay(asStored(base.Config), w.values)
	return err
}

// difference says why the release needs a new revision, or "" if it does not. It asks the cheap questions first.
func (s *session) difference(past history, w *wish) (string, error) {
	deployed := past[0]
	if deployed.Info.Status != release.StatusDeployed {
		return "its last revision is " + deployed.Info.Status.String(), nil
	}
	stamped, known := fingerprint.SourceOf(deployed)
	if deployed.Chart.Metadata.Version != w.source.Metadata.Version {
		return "the chart's version differs", nil
	}
	if !reflect.DeepEqual(asStored(deployed.Config), asStored(w.values)) {
		return "the values differ", nil
	}
	prepared, err := w.prepared()
	if err != nil {
		return "", err
	}
	if known && stamped.Chart != w.digest || !w.sameChart(deployed, prepared) {
		return "the chart's content differs", nil
	}
	asked := needsOf(prepared, w.values)
	// With the same inputs and nothing else to depend on, only chance and the clock could tell two renderings apart.
	if known && stamped == w.stamp() && w.postRenderer == nil && asked == (needs{}) {
		return "", nil
	}
	if same, err := s.rendersTheSame(past, w, asked, known); err != nil || same {
		return "", err
	}
	return "the rendered manifest differs", nil
}

// sameChart compares what a record holds, which is all there is for a revision that helm made.
func (w *wish) sameChart(deployed *release.Release, prepared *chart.Chart) bool {
	was, is := lockedVersions(deployed.Chart), lockedVersions(prepared)
	if fingerprint.OwnFiles(deployed.Chart) != fingerprint.OwnFiles(prepared) || was != nil && is != nil && !slices.Equal(was, is) {
		return false
	}
	// Reused defaults are the deployed ones by definition.
	return w.defaults != nil || reflect.DeepEqual(effective(deployed.Chart.Values, w.values), effective(prepared.Values, w.values))
}

// effective leaves out nulls and empty tables, which versions of Helm keep differently.
func effective(defaults, values map[string]any) map[string]any {
	return pruned(overlay(asStored(defaults), asStored(values)))
}

func pruned(table map[string]any) map[string]any {
	for key, value := range table {
		if inner, ok := value.(map[string]any); value == nil || ok && len(pruned(inner)) == 0 {
			delete(table, key)
		}
	}
	return table
}
