package repository

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/staging"
	"kubego/module_utils/parallel"
)

const (
	parallelDownloads = 8
	// A repository that the task does not need may be silent for unusedSilence, and take unusedLimit in all.
	unusedSilence = 5 * time.Second
	unusedLimit   = 20 * time.Second
)

// Indexes holds the outcome of each repository's download, by its name.
type Indexes map[string]refreshed

type refreshed struct {
	data []byte
	err  error
}

func accessOf(entry *repo.Entry) download.Access {
	return download.Access{
		Username: entry.Username, Password: entry.Password, CAFile: entry.CAFile, CertFile: entry.CertFile, KeyFile: entry.KeyFile,
		Insecure: entry.InsecureSkipTLSverify, PassCredentials: entry.PassCredentialsAll,
	}
}

// parseIndex reads a whole index, and refuses what helm would.
func parseIndex(data []byte) (index *repo.IndexFile, err error) {
	// The SDK reads an index only from a file.
	err = staging.InTempFolder(func(folder string) error {
		path := filepath.Join(folder, "index.yaml")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
		index, err = repo.LoadIndexFile(path)
		return err
	})
	return index, err
}

// parseEntries returns an index that has at least the entries of these charts, and the text that it was parsed from.
func parseEntries(data []byte, charts ...string) (index *repo.IndexFile, parsed []byte, err error) {
	if short, ok := excerpt(data, charts); ok {
		if index, err := parseIndex(short); err == nil {
			return index, short, nil
		}
	}
	index, err = parseIndex(data)
	return index, data, err
}

func notARepository(repository string, cause error) error {
	return fmt.Errorf("looks like %q is not a valid chart repository or cannot be reached: %w", repository, cause)
}

func (s Store) downloadIndex(ctx context.Context, repository string, access download.Access) ([]byte, error) {
	address, err := repo.ResolveReferenceURL(repository, "index.yaml")
	if err != nil {
		return nil, err
	}
	fetch := func() ([]byte, error) { return s.Downloads.Fetch(ctx, address, access) }
	if s.Downloaded == nil {
		return fetch()
	}
	once, _ := s.Downloaded.LoadOrStore([2]any{address, access}, sync.OnceValues(fetch))
	return once.(func() ([]byte, error))()
}

// fetchEntry downloads an index, and parses what it has of one chart.
func (s Store) fetchEntry(ctx context.Context, repository string, access download.Access, chart string) (index *repo.IndexFile, err error) {
	data, err := s.downloadIndex(ctx, repository, access)
	if err == nil {
		index, _, err = parseEntries(data, chart)
	}
	if err != nil {
		return nil, notARepository(repository, err)
	}
	return index, nil
}

func (s Store) cachePaths(name string) (index, charts string) {
	return filepath.Join(s.Settings.RepositoryCache, helmpath.CacheIndexFile(name)), filepath.Join(s.Settings.RepositoryCache, helmpath.CacheChartsFile(name))
}

func (s Store) cacheIndex(name string, index *repo.IndexFile, data []byte) error {
	s.note(s.indexFolder(), name, nil, false)
	if s.Task.CheckMode {
		return nil
	}
	if err := os.MkdirAll(s.Settings.RepositoryCache, 0o755); err != nil {
		return err
	}
	indexPath, chartsPath := s.cachePaths(name)
	charts := strings.Join(slices.Sorted(maps.Keys(index.Entries)), "\n") + "\n"
	return errors.Join(atomicfile.Write(indexPath, data, 0o644), atomicfile.Write(chartsPath, []byte(charts), 0o644))
}

// Refresh downloads every repository's index, but soon gives up on one that is not needed.
// One that fails gives a warning, and fails the task only if a chart is then wanted from it.
func (s Store) Refresh(ctx context.Context, needed func(name string) bool) error {
	file, err := s.repositories()
	if err != nil {
		return err
	}
	results := make([]refreshed, len(file.Repositories))
	parallel.Each(len(results), parallelDownloads, func(i int) bool {
		entry := file.Repositories[i]
		refresh := s.refreshUnused
		if needed(entry.Name) {
			refresh = s.refresh
		}
		data, err := refresh(ctx, entry)
		if err != nil {
			s.Task.Warn("Repository %q was not updated: %v", entry.Name, err)
		}
		results[i] = refreshed{data, err}
		return true
	})
	clear(s.Refreshed)
	for i, entry := range file.Repositories {
		s.Refreshed[entry.Name] = results[i]
	}
	return nil
}

func (s Store) refreshUnused(ctx context.Context, entry *repo.Entry) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, unusedLimit, fmt.Errorf("it took more than %s, and the task does not use it", unusedLimit))
	defer cancel()
	s.Downloads.MaxSilence = unusedSilence
	return s.refresh(ctx, entry)
}

// refresh parses an index whole before it replaces the cached one, so that helm can read the cache. That is
// slow, and is spared for an index that has not changed.
func (s Store) refresh(ctx context.Context, entry *repo.Entry) ([]byte, error) {
	data, err := s.downloadIndex(ctx, entry.URL, accessOf(entry))
	if err != nil {
		return nil, notARepository(entry.URL, err)
	}
	path, _ := s.cachePaths(entry.Name)
	if cached, err := readCached(path); err == nil && len(data) > 0 && bytes.Equal(cached, data) {
		return data, nil
	}
	index, err := parseIndex(data)
	if err != nil {
		return nil, notARepository(entry.URL, err)
	}
	return data, s.cacheIndex(entry.Name, index, data)
}

// entryOf returns what a repository's index has of one chart. It prefers the cache, as helm does, and asks
// the repository where the cache has been cleared, or where an earlier task of a preview would have renewed it.
func (s Store) entryOf(ctx context.Context, entry *repo.Entry, chart string) (*repo.IndexFile, error) {
	if fresh, ok := s.Refreshed[entry.Name]; ok {
		if fresh.err != nil {
			return nil, fresh.err
		}
		index, _, err := parseEntries(fresh.data, chart)
		return index, err
	}
	renewed, err := s.previewed(s.indexFolder())
	if err != nil {
		return nil, err
	}
	path, _ := s.cachePaths(entry.Name)
	_, outdated := renewed[entry.Name]
	if cached, err := readCached(path); err == nil && !outdated {
		if index, _, err := parseEntries(cached, chart); err == nil {
			return index, nil
		}
	}
	return s.fetchEntry(ctx, entry.URL, accessOf(entry), chart)
}
