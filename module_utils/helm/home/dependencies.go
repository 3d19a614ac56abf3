package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/helmpath"
)

// UpdateDependencies does to a chart's folder what `helm dependency update` does, in check mode too.
func (h *Home) UpdateDependencies(ctx context.Context, folder string, access Access) error {
	file, err := h.repositories()
	if err != nil {
		return err
	}
	for _, entry := range file.Repositories {
		h.task.Conceal(entry.Password)
	}
	client, err := h.registryClient(ctx, Access{Insecure: access.Insecure, PlainHTTP: access.PlainHTTP})
	if err != nil {
		return err
	}
	// The SDK would overwrite the shared cache in place, under the eyes of other forks.
	return InTempFolder(func(cache string) error {
		// It also keeps an index there for a moment, which in check mode would leave folders behind.
		defer os.Setenv(helmpath.CacheHomeEnvVar, os.Getenv(helmpath.CacheHomeEnvVar))
		if err := os.Setenv(helmpath.CacheHomeEnvVar, cache); err != nil {
			return err
		}
		var log repositoryLog
		manager := downloader.Manager{
			Out: &log, ChartPath: folder, Getters: dependencyGetter{ctx, h, file.Repositories, cache}.providers(), RegistryClient: client,
			RepositoryConfig: h.settings.RepositoryConfig, RepositoryCache: cache,
		}
		if err := manager.Update(); errors.Is(err, fs.ErrNotExist) && log.failures != "" {
			// The SDK's complaint is of the index that is missing from the temporary folder.
			return errors.New("cannot update the dependencies:" + log.failures)
		} else if err != nil {
			return fmt.Errorf("cannot update the dependencies: %w%s", err, log.failures)
		}
		return nil
	})
}

// repositoryLog keeps why a repository could not be read, which the SDK prints and does not return.
type repositoryLog struct {
	mu       sync.Mutex
	failures string
}

func (l *repositoryLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if failure, ok := strings.CutPrefix(string(line), "...Unable"); ok {
		l.failures += "\nUnable" + strings.TrimRight(failure, "\n")
	}
	return len(line), nil
}
