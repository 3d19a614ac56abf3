package records

import (
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"kubego/module_utils/review"
)

// errOvertaken says that another run has changed the release since this one read its history.
var errOvertaken = errors.New("another operation (install/upgrade/rollback) is in progress, or has just finished")

// LimitHistory makes Create remove the oldest records beyond a count, or none for 0. The SDK's own limit
// must stay unset: it removes them before it creates its record, so a run that loses a race removes the winner's.
func (s *Store) LimitHistory(count int) { s.maxHistory = count }

// BeforeCreate has the next Create call prepare on its revision. By then the SDK has rendered the chart.
func (s *Store) BeforeCreate(prepare func(*release.Release) error) { s.prepare = prepare }

// Create stores a new revision. That is Helm's lock: of the runs that read the same history, one gets the next
// number. Nothing else is written unless this run is the one.
func (s *Store) Create(key string, revision *release.Release) error {
	if s.prepare != nil {
		if err := s.prepare(revision); err != nil {
			return err
		}
	}
	if err := s.clear(review.Create, revision); err != nil {
		return err
	}
	s.attempt, s.attemptIsFinal, s.prepare = revision, false, nil
	s.methods.serverSide[revision.Version] = s.methods.applying
	err := s.write(func() error { return s.Driver.Create(key, revision) })
	if errors.Is(err, driver.ErrReleaseExists) {
		return fmt.Errorf("%w: revision %d already exists; run the task again, or on one host only", errOvertaken, revision.Version)
	}
	if err != nil || s.inDatabase && s.task.CheckMode {
		return err
	}
	history, err := s.fetch()
	if err != nil {
		return err
	}
	// The number is also free if others have used it and pruned its record since, or uninstalled the release.
	others := slices.DeleteFunc(history, func(r *release.Release) bool { return r.Version == revision.Version })
	if !others.endsLike(s.read) {
		_, err := s.Delete(key)
		return errors.Join(fmt.Errorf("%w: its history has changed; run the task again, or on one host only", errOvertaken), err)
	}
	if replaced := s.toSupersede; replaced != nil {
		s.toSupersede = nil
		if err := storage.Init(s).Update(replaced); err != nil {
			return err
		}
	}
	for _, old := range others.surplus(s.maxHistory) {
		if _, err := storage.Init(s).Delete(s.name, old.Version); err != nil {
			s.task.Warn("Revision %d of release %s is beyond history_max, but cannot be removed: %v", old.Version, s.name, err)
			break
		}
	}
	return nil
}

// endsLike reports whether two histories have the same newest revision, in the same state.
func (h History) endsLike(other History) bool {
	if len(h) == 0 || len(other) == 0 {
		return len(h) == len(other)
	}
	return sameRevision(h[0], other[0]) && h[0].Info.Status == other[0].Info.Status
}

// surplus returns the oldest revisions, which must go for one more to fit in the limit. As in Helm, the deployed one stays.
func (h History) surplus(limit int) (oldest History) {
	deployed := h.Newest(release.StatusDeployed)
	for _, revision := range slices.Backward(h) {
		if limit > 0 && len(h)-len(oldest) >= limit && revision != deployed {
			oldest = append(oldest, revision)
		}
	}
	return oldest
}
