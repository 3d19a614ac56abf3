package fingerprint

import (
	"slices"

	"helm.sh/helm/v3/pkg/release"
)

// AnswersLabel holds the digest of Answers, as "revision.digest". A revision has it only if its chart asks the cluster anything.
const AnswersLabel = "kubego.core/answers"

// Answers is what the cluster told a chart while it rendered. It holds no content of any object, and no
// value, so no secret can be guessed from its digest.
type Answers struct {
	// KubeVersion and HelmVersion are empty if the chart does not read them.
	KubeVersion, HelmVersion string
	// APIs are the served API versions and kinds, among those that the chart may ask for.
	APIs []string
	// Objects identifies each object that lookup found, by its UID and resourceVersion.
	Objects []string
}

// Label is the value of AnswersLabel for a revision. The order of the lists, and repeats in them, do not count.
func (a Answers) Label(revision int) string {
	set := func(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
	return label(revision, hash([]any{a.KubeVersion, a.HelmVersion, set(a.APIs), set(a.Objects)}))
}

// RecordedIn reports whether a revision was rendered with just these answers.
func (a Answers) RecordedIn(revision *release.Release) bool {
	return revision.Labels[AnswersLabel] == a.Label(revision.Version)
}
