package repository

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home/internal/download"
	"kubego/module_utils/helm/home/internal/staging"
	"kubego/module_utils/parallel"
)

const parallelDownloads = 4

// Indexes holds the outcome of each repository's download, by its name.
type Indexes map[string]refreshed

type refreshed struct {
	index *repo.IndexFile
	err   error
}

func accessOf(entry *repo.Entry) download.Access {
	return download.Access{
		Username: entry.Username, Password: entry.Password, CAFile: entry.CAFile, CertFile: entry.CertFile, KeyFile: entry.KeyFile,
		Insecure: entry.InsecureSkipTLSverify, PassCredentials: entry.PassCredentialsAll,
	}
}

func (s Store) fetchIndex(ctx context.Context, repository string, access download.Access) (index *repo.IndexFile, data []byte, err error) {
	address, err := repo.ResolveReferenceURL(repository, "index.yaml")
	if err == nil {
		data, err = s.Downloads.Fetch(ctx, address, access)
	}
	if err == nil {
		// The SDK reads an index only from a file.
		err = staging.InTempFolder(func(folder string) error {
			path := filepath.Join(folder, "index.yaml")
			if err := os.WriteFile(path, data, 0o600); err != nil {
				return err
			}
			index, err = repo.LoadIndexFile(path)
			return err
		})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("looks like %q is not a valid chart repository or cannot be reached: %w", repository, err)
	}
	return index, data, nil
}

func (s Store) cachePaths(name string) (index, charts string) {
	return filepath.Join(s.Settings.RepositoryCache, helmpath.CacheIndexFile(name)), filepath.Join(s.Settings.RepositoryCache, helmpath.CacheChartsFile(name))
}

func (s Store) cacheIndex(name string, index *repo.IndexFile, data []byte) error {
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

// Refresh downloads every repository's index. One that fails gives a warning, and fails the task
// only if a chart is then wanted from it.
func (s Store) Refresh(ctx context.Context) error {
	file, err := s.repositories()
	if err != nil {
		return err
	}
	results := make([]refreshed, len(file.Repositories))
	parallel.Each(len(results), parallelDownloads, func(i int) bool {
		entry := file.Repositories[i]
		index, data, err := s.fetchIndex(ctx, entry.URL, accessOf(entry))
		if err == nil {
			err = s.cacheIndex(entry.Name, index, data)
		}
		if err != nil {
			s.Task.Warn("Repository %q was not updated: %v", entry.Name, err)
		}
		results[i] = refreshed{index, err}
		return true
	})
	clear(s.Refreshed)
	for i, entry := range file.Repositories {
		s.Refreshed[entry.Name] = results[i]
	}
	return nil
}

// indexOf prefers the cache, as helm does, and asks the repository where the cache has been cleared.
func (s Store) indexOf(ctx context.Context, entry *repo.Entry) (*repo.IndexFile, error) {
	if fresh, ok := s.Refreshed[entry.Name]; ok {
		return fresh.index, fresh.err
	}
	path, _ := s.cachePaths(entry.Name)
	if index, err := repo.LoadIndexFile(path); err == nil {
		return index, nil
	}
	index, _, err := s.fetchIndex(ctx, entry.URL, accessOf(entry))
	return index, err
}
