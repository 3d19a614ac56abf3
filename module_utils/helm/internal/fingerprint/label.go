package fingerprint

import (
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/internal/leaves"
)

// ChartLabel holds a Source, as "revision.chart.settings".
const ChartLabel = "kubego.core/chart"

// Source is what a task made a revision from, as far as Helm's record leaves it out.
type Source struct {
	// Chart is the digest of the whole chart. A record holds no subcharts.
	Chart string
	// Settings covers whether a post-renderer ran, and which values were integers. A record holds every number
	// as a float, but a million renders as 1000000 from set_values and as 1e+06 from a file.
	Settings string
	// Patches is the digest of the option patches, or empty. In the label it follows Settings without a dot.
	Patches string
}

const settingsLength = 8

// NewSource takes the digest that Chart gave.
func NewSource(chartDigest string, values map[string]any, postRendered bool) Source {
	integers := leaves.Map(values, func(_ leaves.Path, leaf any) any {
		if integer, ok := leaf.(int64); ok {
			return integer
		}
		return nil
	})
	return Source{Chart: chartDigest, Settings: hash([]any{postRendered, integers})[:settingsLength]}
}

// WithPatches adds the digest of patches, unless there are none.
func (s Source) WithPatches(content []any) Source {
	if len(content) > 0 {
		s.Patches = hash(content)[:8] // more would not leave a label room for the revision
	}
	return s
}

// Label is the value of ChartLabel for a revision.
func (s Source) Label(revision int) string { return label(revision, s.Chart, s.Settings+s.Patches) }

// SourceOf reads ChartLabel. It finds nothing in a revision that the helm program made.
func SourceOf(revision *release.Release) (source Source, found bool) {
	parts := labelParts(revision, ChartLabel)
	if len(parts) != 2 {
		return Source{}, false
	}
	end := min(settingsLength, len(parts[1]))
	return Source{Chart: parts[0], Settings: parts[1][:end], Patches: parts[1][end:]}, true
}

// label starts with the revision's number, because Helm copies a record's labels to later revisions.
func label(revision int, parts ...string) string {
	return strconv.Itoa(revision) + "." + strings.Join(parts, ".")
}

// labelParts returns nil for a label that is missing, or was copied from another revision.
func labelParts(revision *release.Release, name string) []string {
	parts := strings.Split(revision.Labels[name], ".")
	if parts[0] != strconv.Itoa(revision.Version) {
		return nil
	}
	return parts[1:]
}
