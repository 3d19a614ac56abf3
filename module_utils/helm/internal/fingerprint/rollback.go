package fingerprint

import (
	"maps"

	"helm.sh/helm/v3/pkg/release"
)

// Relabel gives a rollback's revision what our labels say of its target. Helm copies them with the target's
// number, under which they count for nothing.
func Relabel(rollback, target *release.Release) {
	labels := map[string]string{}
	maps.Copy(labels, rollback.Labels)
	for _, name := range []string{ChartLabel, AnswersLabel} {
		delete(labels, name)
		if parts := labelParts(target, name); len(parts) > 0 {
			labels[name] = label(rollback.Version, parts...)
		}
	}
	rollback.Labels = labels
}
