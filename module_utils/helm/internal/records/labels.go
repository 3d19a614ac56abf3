package records

import (
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/review"
)

// IsReserved reports the labels of a record that Helm or this collection keeps.
func IsReserved(label string) bool {
	return slices.Contains(driver.GetSystemLabels(), label) || strings.HasPrefix(label, "kubego.core/")
}

// ChosenLabels are those that a task asks for, by labels and prune_set.
func ChosenLabels(revision *release.Release) map[string]any {
	chosen := map[string]any{}
	for name, value := range revision.Labels {
		if !IsReserved(name) || name == fingerprint.SetLabel {
			chosen[name] = value
		}
	}
	return chosen
}

// CanRelabel is false for the SQL driver, which stores labels only with a new revision.
func (s *Store) CanRelabel() bool { return !s.inDatabase }

// Relabel writes a revision that Read returned again, with other labels.
func (s *Store) Relabel(revision *release.Release) error {
	// Helm's updates are unconditional, and this one must not bring back the status of a revision that was since superseded.
	history, err := s.fetch()
	if err != nil {
		return err
	} else if !history.endsLike(s.read) {
		return errOvertaken
	}
	// A plan holds only a Create to its content. With no chart, this one matches no new revision.
	if err := s.clear(review.Create, &release.Release{Labels: revision.Labels}); err != nil {
		return err
	}
	return storage.Init(s).Update(revision)
}
