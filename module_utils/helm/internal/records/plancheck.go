package records

import (
	"helm.sh/helm/v3/pkg/release"

	"kubego/module_utils/review"
)

// clear holds a write of the records to the reviewed plan, or lists it for one. That happens here rather than for each request,
// since a plan knows only the release, and the SQL driver sends no request.
func (s *Store) clear(action review.Action, revision *release.Release) error {
	chart := ""
	if revision != nil && revision.Chart != nil && revision.Chart.Metadata != nil {
		chart = revision.Chart.Metadata.Name + "-" + revision.Chart.Metadata.Version
	}
	write := review.Release(s.Cluster, s.namespace, s.name, action, chart)
	if action == review.Create && len(ChosenLabels(revision)) > 0 {
		write.Sent["labels"] = ChosenLabels(revision)
	}
	return s.clearWrite(write)
}

// clearPurge is called before each record is removed. An uninstall that the plan has with its history kept must keep it.
func (s *Store) clearPurge() error {
	if s.removal == nil || s.purgeIsCleared {
		return nil
	}
	err := s.clearWrite(review.Purge(s.Cluster, s.namespace, s.name))
	s.purgeIsCleared = err == nil
	return err
}

func (s *Store) clearWrite(write review.Write) error {
	check := review.Of(s.task)
	permit, err := check.Clear(write)
	if err != nil {
		return check.Refuse(err)
	}
	check.Wrote(write, permit)
	s.cleared = true
	return nil
}
