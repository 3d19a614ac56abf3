package repository

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/helmpath"

	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/staging"
)

// UpdateDependencies does to a chart's folder what `helm dependency update` does, in check mode too.
func (s Store) UpdateDependencies(ctx context.Context, folder string, access download.Access) error {
	file, err := s.repositories()
	if err != nil {
		return err
	}
	for _, entry := range file.Repositories {
		s.Task.Conceal(entry.Password)
	}
	client, err := s.Downloads.RegistryClient(ctx, download.Access{Insecure: access.Insecure, PlainHTTP: access.PlainHTTP})
	if err != nil {
		return err
	}
	declaring, err := loader.LoadDir(folder)
	if err != nil {
		return fmt.Errorf("cannot update the dependencies: %w", err)
	}
	getter := &dependencyGetter{ctx: ctx, store: s, repositories: file.Repositories, listings: map[string][]listing{}}
	for _, dependency := range declaring.Metadata.Dependencies {
		getter.charts, getter.sources = append(getter.charts, dependency.Name), append(getter.sources, dependency.Repository)
	}
	// The SDK would overwrite the shared cache in place, while other forks read it.
	return staging.InTempFolder(func(cache string) error {
		restore, err := moveSDKCache(cache)
		if err != nil {
			return err
		}
		defer restore()
		var log repositoryLog
		manager := downloader.Manager{
			Out: &log, ChartPath: folder, Getters: getter.providers(), RegistryClient: client,
			RepositoryConfig: s.Settings.RepositoryConfig, RepositoryCache: cache,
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

// moveSDKCache changes the process's environment, because there is no other way. For a repository
// that was never added, the SDK writes an index under HELM_CACHE_HOME and has no setting for another
// folder. In check mode that would leave folders behind.
func moveSDKCache(folder string) (restore func(), err error) {
	previous := os.Getenv(helmpath.CacheHomeEnvVar)
	return func() { _ = os.Setenv(helmpath.CacheHomeEnvVar, previous) }, os.Setenv(helmpath.CacheHomeEnvVar, folder)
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
