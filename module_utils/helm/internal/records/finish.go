package records

import (
	"fmt"

	"helm.sh/helm/v3/pkg/release"
)

// FinishRevision returns this task's revision as it is stored, or nil if it never was. The SDK leaves it
// pending after some failures, which would block every later run, so that is corrected first.
func (s *Store) FinishRevision() (*release.Release, error) {
	if s.attempt == nil {
		return nil, nil
	}
	// Reading it back could find that the next run has superseded or pruned it already.
	if s.attemptIsFinal {
		return s.attempt, nil
	}
	stored, err := s.reread(s.attempt)
	if stored != nil && stored.Info.Status.IsPending() {
		err = s.MarkFailed(stored, "The operation did not finish")
	}
	if err != nil {
		return nil, fmt.Errorf("revision %d may be left pending; recover_pending clears that: %w", s.attempt.Version, err)
	}
	return stored, nil
}

// ReadAfterAttempt is Read for undoing this task's revision. It fails if that is no longer the newest.
func (s *Store) ReadAfterAttempt() error {
	history, err := s.Read()
	if err == nil && (len(history) == 0 || !sameRevision(history[0], s.attempt)) {
		return ErrOvertaken
	}
	return err
}

// FailRemoval marks an uninstall that stopped half way as failed, so that the next run may finish it or
// bring the objects back. Left uninstalling, it would block that run; left deployed, it would look unchanged.
func (s *Store) FailRemoval() error {
	if s.removal == nil {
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
