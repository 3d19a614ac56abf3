package helm

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/storage/driver"
)

// records is Helm's storage driver, watched for what this task writes.
type records struct {
	driver.Driver
	written bool
	// attempt is the newest revision that this task tried to store.
	attempt *release.Release
	// removal is the revision that this task began to uninstall.
	removal *release.Release
}

func (r *records) Create(key string, revision *release.Release) error {
	r.written, r.attempt = true, revision
	return r.Driver.Create(key, revision)
}

func (r *records) Update(key string, revision *release.Release) error {
	if r.written = true; revision.Info.Status == release.StatusUninstalling {
		r.removal = revision
	}
	return r.Driver.Update(key, revision)
}

// history is a release's revisions, newest first.
type history []*release.Release

func (s *session) history() (history, error) {
	revisions, err := s.config.Releases.History(s.name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("cannot read its history: %w", err)
	}
	releaseutil.Reverse(revisions, releaseutil.SortByRevision)
	// Check mode goes on with a copy, which keeps the SQL driver from writing too.
	if s.task.CheckMode {
		copied := driver.NewMemory()
		copied.SetNamespace(s.namespace)
		s.records.Driver = copied
		for _, revision := range revisions {
			if err := s.config.Releases.Create(revision); err != nil {
				return nil, err
			}
		}
		s.records.attempt = nil
	}
	return revisions, nil
}

// installed reports whether the release has objects in the cluster, or should have.
func (h history) installed() bool { return len(h) > 0 && h[0].Info.Status != release.StatusUninstalled }

// newest returns nil if no revision has one of the states.
func (h history) newest(states ...release.Status) *release.Release {
	if i := slices.IndexFunc(h, func(r *release.Release) bool { return slices.Contains(states, r.Info.Status) }); i >= 0 {
		return h[i]
	}
	return nil
}

// base is the revision that Helm upgrades from.
func (h history) base() *release.Release {
	if !h.installed() {
		return nil
	}
	if deployed := h.newest(release.StatusDeployed); deployed != nil {
		return deployed
	}
	return h[0]
}

func (h history) next() int {
	if len(h) == 0 {
		return 1
	}
	return h[0].Version + 1
}

// recoverPending refuses a revision that another run may still own, and marks an older one as failed.
func (s *session) recoverPending(last *release.Release, after *time.Duration) error {
	state, since := last.Info.Status, last.Info.LastDeployed
	if state == release.StatusUninstalling {
		since = last.Info.Deleted
	} else if !state.IsPending() {
		return nil
	}
	age := time.Since(since.Time)
	stuck := fmt.Sprintf("revision %d has been %s for %s", last.Version, state, age.Round(time.Second))
	if after == nil {
		return fmt.Errorf("another operation (install/upgrade/rollback) is in progress, or was killed: %s; "+
			"if no other run owns it, set recover_pending to a shorter time than that, or roll back with helm", stuck)
	}
	if age < *after {
		return fmt.Errorf("another operation (install/upgrade/rollback) is in progress: %s, which is less than recover_pending (%s), so it was left alone", stuck, *after)
	}
	last.SetStatus(release.StatusFailed, "Marked as failed: "+stuck)
	if err := s.config.Releases.Update(last); err != nil {
		return fmt.Errorf("%s, and cannot be marked as failed: %w", stuck, err)
	}
	s.task.SetChanged()
	s.task.Warn("Release %s/%s: %s, so recover_pending marks it as failed.", s.namespace, s.name, stuck)
	return nil
}

// settle returns this task's revision as it is stored, or nil if it never was. The SDK leaves it
// pending after some failures, which would block every later run.
func (s *session) settle() (*release.Release, error) {
	attempt := s.records.attempt
	if attempt == nil {
		return nil, nil
	}
	stored, err := s.config.Releases.Get(s.name, attempt.Version)
	if errors.Is(err, driver.ErrReleaseNotFound) || err == nil && !stored.Info.LastDeployed.Equal(attempt.Info.LastDeployed) {
		return nil, nil
	}
	if err == nil && stored.Info.Status.IsPending() {
		stored.SetStatus(release.StatusFailed, "The operation did not finish")
		err = s.config.Releases.Update(stored)
	}
	if err != nil {
		return nil, fmt.Errorf("revision %d may be left pending, which recover_pending mends: %w", attempt.Version, err)
	}
	s.task.SetChanged()
	return stored, nil
}
