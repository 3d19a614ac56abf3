package repository

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/staging"
)

// UpdateDependencies does to a chart's folder what `helm dependency update` does, in check mode too.
func (s Store) UpdateDependencies(ctx context.Context, folder string, access download.Access) error {
	err := s.updateDependencies(ctx, folder, access)
	return s.blameWithheld(err, s.withheld(s.repositoriesFile(), s.loginsFile()))
}

func (s Store) updateDependencies(ctx context.Context, folder string, access download.Access) error {
	file, err := s.repositories()
	if err != nil {
		return err
	}
	for _, entry := range file.Repositories {
		s.Task.Conceal(entry.Password)
	}
	downloads, err := s.downloads()
	if err != nil {
		return err
	}
	client, err := downloads.RegistryClient(ctx, download.Access{Insecure: access.Insecure, PlainHTTP: access.PlainHTTP})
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
		config, err := s.configForSDK(file, cache)
		if err != nil {
			return err
		}
		var log repositoryLog
		manager := downloader.Manager{
			Out: &log, ChartPath: folder, Getters: getter.providers(), RegistryClient: client,
			RepositoryConfig: config, RepositoryCache: cache,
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

// configForSDK returns the path of a file with the repositories. Where earlier tasks of a preview would have changed them,
// that is a copy in the folder. It has no logins, which dependencyGetter adds.
func (s Store) configForSDK(file *repo.File, folder string) (string, error) {
	if notes, err := s.previewed(s.repositoriesFile()); len(notes) == 0 {
		return s.Settings.RepositoryConfig, err
	}
	copied := repo.NewFile()
	for _, entry := range file.Repositories {
		copied.Add(&repo.Entry{Name: entry.Name, URL: entry.URL})
	}
	path := filepath.Join(folder, "repositories.yaml")
	return path, copied.WriteFile(path, 0o600)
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
