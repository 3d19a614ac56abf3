package home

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
	"kubego/module_utils/parallel"
)

const parallelDownloads = 4

func accessOf(entry *repo.Entry) Access {
	return Access{
		Username: entry.Username, Password: entry.Password, CAFile: entry.CAFile, CertFile: entry.CertFile, KeyFile: entry.KeyFile,
		Insecure: entry.InsecureSkipTLSverify, PassCredentials: entry.PassCredentialsAll,
	}
}

func (h *Home) fetchIndex(ctx context.Context, repository string, access Access) (index *repo.IndexFile, data []byte, err error) {
	address, err := repo.ResolveReferenceURL(repository, "index.yaml")
	if err == nil {
		data, err = h.Fetch(ctx, address, access)
	}
	if err == nil {
		// The SDK reads an index only from a file.
		err = InTempFolder(func(folder string) error {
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

func (h *Home) cachePaths(name string) (index, charts string) {
	return filepath.Join(h.settings.RepositoryCache, helmpath.CacheIndexFile(name)), filepath.Join(h.settings.RepositoryCache, helmpath.CacheChartsFile(name))
}

func (h *Home) cacheIndex(name string, index *repo.IndexFile, data []byte) error {
	if h.task.CheckMode {
		return nil
	}
	if err := os.MkdirAll(h.settings.RepositoryCache, 0o755); err != nil {
		return err
	}
	indexPath, chartsPath := h.cachePaths(name)
	charts := strings.Join(slices.Sorted(maps.Keys(index.Entries)), "\n") + "\n"
	return errors.Join(atomicfile.Write(indexPath, data, 0o644), atomicfile.Write(chartsPath, []byte(charts), 0o644))
}

// Refresh downloads every repository's index. One that fails gives a warning, and fails the task
// only if a chart is then wanted from it.
func (h *Home) Refresh(ctx context.Context) error {
	file, err := h.repositories()
	if err != nil {
		return err
	}
	results := make([]refreshed, len(file.Repositories))
	parallel.Each(len(results), parallelDownloads, func(i int) bool {
		entry := file.Repositories[i]
		index, data, err := h.fetchIndex(ctx, entry.URL, accessOf(entry))
		if err == nil {
			err = h.cacheIndex(entry.Name, index, data)
		}
		if err != nil {
			h.task.Warn("Repository %q was not updated: %v", entry.Name, err)
		}
		results[i] = refreshed{index, err}
		return true
	})
	h.refreshed = map[string]refreshed{}
	for i, entry := range file.Repositories {
		h.refreshed[entry.Name] = results[i]
	}
	return nil
}

// indexOf prefers the cache, as helm does, and asks the repository where the cache has been cleared.
func (h *Home) indexOf(ctx context.Context, entry *repo.Entry) (*repo.IndexFile, error) {
	if fresh, ok := h.refreshed[entry.Name]; ok {
		return fresh.index, fresh.err
	}
	path, _ := h.cachePaths(entry.Name)
	if index, err := repo.LoadIndexFile(path); err == nil {
		return index, nil
	}
	index, _, err := h.fetchIndex(ctx, entry.URL, accessOf(entry))
	return index, err
}
