// Package render holds the chart and values that a task asks for, and compares them, and what they
// render to, with a deployed revision. It writes nothing.
package render

import (
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/helm/internal/patch"
	"kubego/module_utils/helm/internal/valuemap"
)

// Desired is what a task wants deployed.
type Desired struct {
	Values map[string]any
	// PostRenderer is nil if there is none.
	PostRenderer postrender.PostRenderer
	// Patches come before the post-renderer.
	Patches patch.List

	// loaded is never handed to the SDK, which edits a chart while it prepares it.
	loaded *chart.Chart
	digest string
	// defaults replaces the chart's values.yaml, under reuse_values.
	defaults map[string]any
}

// NewDesired takes a chart as the loader returned it.
func NewDesired(loaded *chart.Chart, values map[string]any) *Desired {
	return &Desired{Values: values, loaded: loaded, digest: fingerprint.Chart(loaded)}
}

// KeepValues lays the task's values over those of a revision. It is done here rather than by the SDK,
// so that comparing and upgrading see the same values.
func (d *Desired) KeepValues(base *release.Release) {
	// Helm drops a null that meets a deployed value and keeps it the next time, so its merge would never converge.
	d.Values = valuemap.Overlay(valuemap.AsStored(base.Config), d.Values)
}

// KeepDefaults replaces the chart's defaults with those of a revision.
func (d *Desired) KeepDefaults(base *release.Release) (err error) {
	d.defaults, err = chartutil.CoalesceValues(base.Chart, base.Config)
	return err
}

// Chart returns a copy of the chart, which the SDK may edit.
func (d *Desired) Chart() (*chart.Chart, error) {
	files := make([]*loader.BufferedFile, len(d.loaded.Raw))
	for i, file := range d.loaded.Raw {
		files[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	c, err := loader.LoadFiles(files)
	if err == nil && d.defaults != nil {
		c.Values = valuemap.AsStored(d.defaults)
	}
	return c, err
}

// Prepared returns the chart as a record would hold it, with the subcharts that the values enable.
func (d *Desired) Prepared() (*chart.Chart, error) {
	c, err := d.Chart()
	if err != nil {
		return nil, err
	}
	return c, chartutil.ProcessDependenciesWithMerge(c, d.Values)
}

// Source is what the label of a revision made from d says.
func (d *Desired) Source() fingerprint.Source {
	return fingerprint.NewSource(d.digest, d.Values, d.PostRenderer != nil).WithPatches(d.Patches.Content())
}

// SamePatches reports whether a revision was made with the task's patches. One that the helm program made had none.
func (d *Desired) SamePatches(deployed *release.Release) bool {
	source, _ := fingerprint.SourceOf(deployed)
	return source.Patches == d.Source().Patches
}

// SameVersion reports whether a revision has the chart's version.
func (d *Desired) SameVersion(deployed *release.Release) bool {
	return deployed.Chart.Metadata.Version == d.loaded.Metadata.Version
}

// SameValues reports whether a revision was given the task's values.
func (d *Desired) SameValues(deployed *release.Release) bool {
	return reflect.DeepEqual(valuemap.AsStored(deployed.Config), valuemap.AsStored(d.Values))
}

// SameContent reports whether a revision was made from this chart, which Prepared returned. The label of a revision
// that we made covers subcharts. Of one that the helm program made, only what the record holds can be compared.
func (d *Desired) SameContent(deployed *release.Release, prepared *chart.Chart) bool {
	if source, labelled := fingerprint.SourceOf(deployed); labelled && source.Chart != d.digest {
		return false
	}
	if fingerprint.OwnFiles(deployed.Chart) != fingerprint.OwnFiles(prepared) {
		return false
	}
	if was, is := lockedVersions(deployed.Chart), lockedVersions(prepared); was != nil && is != nil && !slices.Equal(was, is) {
		return false
	}
	// Reused defaults are the deployed ones by definition.
	return d.defaults != nil || reflect.DeepEqual(valuemap.Effective(deployed.Chart.Values, d.Values), valuemap.Effective(prepared.Values, d.Values))
}

// lockedVersions is all that a record says of which subcharts it was made from.
func lockedVersions(c *chart.Chart) (versions []string) {
	if c.Lock != nil {
		for _, dependency := range c.Lock.Dependencies {
			versions = append(versions, dependency.Name, dependency.Version)
		}
	}
	return versions
}
