package records

import (
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
)

// ErrNotRecorded says that an operation succeeded, and only its record does not say so.
var ErrNotRecorded = errors.New("its objects were applied, but that could not be recorded")

// FinishRevision takes the error of the SDK's install, upgrade or rollback, and returns the error to report.
// It also returns this task's revision as it is stored, or nil if it is not known to be stored.
//
// The SDK leaves a revision pending after some failures, which would block every later run. That is corrected here.
func (s *Store) FinishRevision(actionErr error) (*release.Release, error) {
	// Reading a final revision back could find that the next run has superseded or pruned it already.
	if s.attempt == nil || s.attemptIsFinal || s.task.CheckMode {
		return s.attempt, actionErr
	}
	// Only the last write failed, which the SDK's install does not even report.
	if s.attempt.Info.Status == release.StatusDeployed {
		err := storage.Init(s).Update(s.attempt)
		if err == nil {
			return s.attempt, nil
		}
		actionErr = fmt.Errorf("%w: %w", ErrNotRecorded, err)
	}
	stored, err := s.reread(s.attempt)
	if stored != nil && stored.Info.Status.IsPending() {
		description := "The operation did not finish"
		if stored.Info.Status == release.StatusPendingRollback {
			// History.Previous must know it for a rollback.
			description = fmt.Sprintf("Rollback %q failed: it did not finish", s.name)
		}
		err = s.MarkFailed(stored, description)
	}
	if err != nil {
		return nil, errors.Join(actionErr, fmt.Errorf("revision %d may be left pending; recover_pending clears that: %w", s.attempt.Version, err))
	}
	return stored, actionErr
}

// ReadAfterAttempt is Read for undoing this task's revision. It fails if that is no longer the newest.
func (s *Store) ReadAfterAttempt() error {
	history, err := s.Read()
	if err == nil && (len(history) == 0 || !sameRevision(history[0], s.attempt)) {
		return errOvertaken
	}
	return err
}

// RemovedByAnother reports whether another run has finished the uninstall that this task failed at.
func (s *Store) RemovedByAnother() bool {
	if s.endedRelease || s.task.CheckMode {
		return false
	}
	history, err := s.fetch()
	return err == nil && !history.Installed()
}

// FailRemoval marks an uninstall that stopped half way as failed, so that the next run may finish it or
// bring the objects back. Left uninstalling, it would block that run; left deployed, it would look unchanged.
func (s *Store) FailRemoval() error {
	if s.removal == nil || s.task.CheckMode {
		return nil
	}
	stored, err := s.reread(s.removal)
	if stored != nil {
		ours := stored.Info.Status == release.StatusUninstalling && stored.Info.Deleted.Equal(s.removal.Info.Deleted)
		if ours || stored.Info.Status == release.StatusDeployed {
			err = s.MarkFailed(stored, "The uninstall did not finish")
		}
	}
	if err != nil {
		return fmt.Errorf("revision %d cannot be marked as failed; finish the uninstall before you install again: %w", s.removal.Version, err)
	}
	return nil
}
