package records

import (
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/review"
)

// Store holds the records of one release for one task. It is the storage driver of the SDK's actions,
// so that it knows what they write, and can finish what they leave half done.
type Store struct {
	driver.Driver
	// Cluster is part of the release's name in a plan.
	Cluster string

	task      *ansible.Task
	name      string
	namespace string
	methods   applyMethods
	// inDatabase says that the records are not objects of the cluster, so that check mode cannot write them.
	inDatabase bool

	// read is the history as Read last found it. The SDK is given it again until something is written.
	read          History
	readIsCurrent bool
	// written says that a write has begun, and changed that one has succeeded.
	written, changed bool
	// cleared says that a reviewed plan, if there is one, has allowed the task to write, and purgeIsCleared to remove the history.
	cleared, purgeIsCleared bool
	// These are set by LimitHistory and BeforeCreate.
	maxHistory int
	prepare    func(*release.Release) error
	// attempt is the newest revision that this task tried to create, and removal the one that it began to uninstall.
	attempt, removal *release.Release
	// attemptIsFinal says that attempt is stored with its outcome.
	attemptIsFinal bool
	// endedRelease says that this task removed a record, or marked one as uninstalled.
	endedRelease bool
	// toSupersede is an update that is held back until Create has succeeded.
	toSupersede *release.Release
}

// Read returns the release's history, which is empty if there is none.
func (s *Store) Read() (History, error) {
	history, err := s.fetch()
	s.read, s.readIsCurrent = history, err == nil
	return history, err
}

// Newest is the first revision of what Read last found, which must be something.
func (s *Store) Newest() *release.Release { return s.read[0] }

func (s *Store) fetch() (History, error) {
	revisions, err := storage.Init(s.Driver).History(s.name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("cannot read its history: %w", err)
	}
	releaseutil.Reverse(revisions, releaseutil.SortByRevision)
	return revisions, nil
}

// Query answers from what Read found, so that the SDK acts on the history that the task has planned for.
func (s *Store) Query(labels map[string]string) ([]*release.Release, error) {
	if !s.readIsCurrent {
		return s.Driver.Query(labels)
	}
	var found []*release.Release
	for _, revision := range s.read {
		if status := labels["status"]; status == "" || status == revision.Info.Status.String() {
			// The SDK edits the status of what it is given.
			copied := *revision
			copied.Info = new(*revision.Info)
			found = append(found, &copied)
		}
	}
	if found == nil {
		return nil, driver.ErrReleaseNotFound
	}
	return found, nil
}

// Update overwrites a revision.
func (s *Store) Update(key string, revision *release.Release) error {
	status := revision.Info.Status
	// An install over an uninstalled release supersedes that before it has won the next revision's number.
	if status == release.StatusSuperseded && s.readIsCurrent {
		s.toSupersede = revision
		return nil
	}
	if status == release.StatusUninstalling {
		if err := s.clear(review.Delete, nil); err != nil {
			return err
		}
		s.removal = revision
	}
	err := s.write(func() error { return s.Driver.Update(key, revision) })
	s.endedRelease = s.endedRelease || err == nil && status == release.StatusUninstalled
	if revision == s.attempt {
		s.attemptIsFinal = err == nil && !status.IsPending()
	}
	return err
}

// Delete removes a revision. That another run has just done so is no error.
func (s *Store) Delete(key string) (removed *release.Release, err error) {
	if err := s.clearPurge(); err != nil {
		return nil, err
	}
	err = s.write(func() (err error) {
		removed, err = s.Driver.Delete(key)
		return err
	})
	s.endedRelease = s.endedRelease || err == nil
	if errors.Is(err, driver.ErrReleaseNotFound) || apierrors.IsNotFound(err) {
		return removed, nil
	}
	return removed, err
}

// write reports the change itself, since the SQL driver does not go through kube.Client. In check mode that one gets nothing.
func (s *Store) write(send func() error) error {
	if !s.cleared {
		if err := s.clear(review.Change, nil); err != nil {
			return err
		}
	}
	switch {
	case s.inDatabase && s.task.CheckMode:
		s.task.AddNote(ansible.Note{Path: s.notePath()})
		s.changed = true
		return nil
	case s.inDatabase && ansible.IsReadOnly():
		return ansible.ErrReadOnly
	}
	s.written, s.readIsCurrent = true, false
	if err := send(); err != nil {
		return err
	}
	s.changed = true
	// A preview that fails has changed nothing.
	if !s.task.CheckMode {
		s.task.SetChanged()
	}
	return nil
}

// notePath is where a task of a --check run says that it would have written the release's records in a database.
func (s *Store) notePath() []string { return []string{"helm database", s.namespace, s.name} }

// Changed reports whether any write of this task to the records succeeded, or in check mode was due.
func (s *Store) Changed() bool { return s.changed }

// Attempt returns the revision that the task has tried to create, or nil if it has not got that far.
func (s *Store) Attempt() *release.Release { return s.attempt }

// MarkFailed sets the status of a revision that Read returned.
func (s *Store) MarkFailed(revision *release.Release, description string) error {
	revision.SetStatus(release.StatusFailed, description)
	wasCurrent := s.readIsCurrent
	err := storage.Init(s).Update(revision)
	s.readIsCurrent = wasCurrent
	return err
}

// reread returns nil for a revision that is gone, or whose number another run has taken.
func (s *Store) reread(revision *release.Release) (*release.Release, error) {
	stored, err := storage.Init(s.Driver).Get(s.name, revision.Version)
	if errors.Is(err, driver.ErrReleaseNotFound) || err == nil && !sameRevision(stored, revision) {
		return nil, nil
	}
	return stored, err
}
