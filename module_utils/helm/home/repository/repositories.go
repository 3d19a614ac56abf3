// Package repository keeps Helm's repositories, their cached indexes and the logins of registries,
// and finds charts in them.
package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"helm.sh/helm/v3/pkg/repo"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/atomicfile"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/settings"
	"kubego/module_utils/helm/home/staging"
)

const maxRepositoriesBytes = 16 << 20

// Store is one task's view of the repositories and logins.
type Store struct {
	Task      *ansible.Task
	Settings  settings.Settings
	Downloads download.Client
	// PluginSchemes lists the URL schemes that the installed plugins serve.
	PluginSchemes func() []string
	// Refreshed is filled by Refresh, and may not be nil.
	Refreshed Indexes
	// Downloaded, unless nil, keeps each index that is downloaded, for the stores that share it.
	Downloaded *sync.Map
}

// Repository is what a task asks of one entry. What it leaves nil or empty stays as it is.
type Repository struct {
	Name, URL, Username, Password, CAFile string
	Insecure, PassCredentials             *bool
	// Force replaces the whole entry, even one with another URL.
	Force bool
	// CertFile and KeyFile are a client certificate.
	CertFile, KeyFile string
}

// ErrNameTaken is the refusal to point a repository's name elsewhere.
var ErrNameTaken = errors.New("Repository already have a repository named")

func (s Store) repositories() (*repo.File, error) {
	file := repo.NewFile()
	if err := settings.ReadYAML(s.Settings.RepositoryConfig, maxRepositoriesBytes, file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the repositories: %w", err)
	}
	file.Repositories = slices.DeleteFunc(file.Repositories, func(entry *repo.Entry) bool { return entry == nil })
	return file, s.layOver(file)
}

// entry returns what the file should hold, or nil if it already does.
func (r Repository) entry(file *repo.File) (*repo.Entry, error) {
	old, entry := file.Get(r.Name), repo.Entry{Name: r.Name, URL: r.URL}
	if old != nil && !r.Force {
		if strings.TrimRight(old.URL, "/") != strings.TrimRight(r.URL, "/") {
			return nil, fmt.Errorf("%w %s", ErrNameTaken, r.Name)
		}
		entry = *old
	}
	if r.Username != "" {
		entry.Username, entry.Password = r.Username, r.Password
	}
	entry.CAFile, entry.CertFile, entry.KeyFile = cmp.Or(r.CAFile, entry.CAFile), cmp.Or(r.CertFile, entry.CertFile), cmp.Or(r.KeyFile, entry.KeyFile)
	if r.Insecure != nil {
		entry.InsecureSkipTLSverify = *r.Insecure
	}
	if r.PassCredentials != nil {
		entry.PassCredentialsAll = *r.PassCredentials
	}
	if old != nil && !r.Force && entry == *old {
		return nil, nil
	}
	return &entry, nil
}

// HasLogin reports whether a repository is stored with just this login.
func (s Store) HasLogin(name, username, password string) bool {
	file, err := s.repositories()
	if err != nil {
		return false
	}
	entry := file.Get(name)
	return entry != nil && entry.Username == username && entry.Password == password
}

// Add stores a repository once its index has been read, and reports whether that changes anything.
func (s Store) Add(ctx context.Context, wanted Repository) (changed bool, err error) {
	if wanted.Name == "" || strings.Contains(wanted.Name, "/") {
		return false, fmt.Errorf("repository name (%s) is empty or contains '/'", wanted.Name)
	}
	if strings.HasPrefix(wanted.URL, download.OCIPrefix) {
		return false, errors.New("an OCI registry is not added as a repository; give its oci:// address in chart_ref, and log in with helm_registry_auth")
	}
	file, err := s.repositories()
	if err != nil {
		return false, err
	}
	if !wanted.Force && slices.Contains(s.withheld(s.repositoriesFile()), wanted.Name) {
		s.Task.Warn("An earlier task would store the repository %q too, and this one cannot be compared with it: %v.", wanted.Name, ErrWithheld)
		s.Task.SetChangesIncomplete()
		return false, nil
	}
	entry, err := wanted.entry(file)
	if entry == nil {
		if err == nil && !s.Task.CheckMode {
			s.noteRepository(file.Get(wanted.Name))
		}
		return false, err
	}
	data, err := s.downloadIndex(ctx, entry.URL, accessOf(entry))
	if err != nil {
		return false, notARepository(entry.URL, err)
	}
	index, err := parseIndex(data)
	if err != nil {
		return false, notARepository(entry.URL, err)
	}
	return s.editRepositories(func(file *repo.File) (bool, error) {
		// Another fork may have been quicker.
		entry, err := wanted.entry(file)
		if entry == nil {
			return false, err
		}
		file.Update(entry)
		s.noteRepository(entry)
		return true, s.cacheIndex(entry.Name, index, data)
	})
}

// Remove forgets a repository and its cached index, and reports whether it was there.
func (s Store) Remove(name string) (changed bool, err error) {
	file, err := s.repositories()
	if err != nil {
		return false, err
	}
	withheld := slices.Contains(s.withheld(s.repositoriesFile()), name)
	s.note(s.repositoriesFile(), name, nil, false)
	if !file.Has(name) && !withheld {
		return false, nil
	}
	changed, err = s.editRepositories(func(file *repo.File) (bool, error) { return file.Remove(name) || withheld, nil })
	if err != nil || s.Task.CheckMode {
		return changed, err
	}
	index, charts := s.cachePaths(name)
	return changed, errors.Join(os.RemoveAll(index), os.RemoveAll(charts))
}

func (s Store) editRepositories(edit func(*repo.File) (bool, error)) (changed bool, err error) {
	path := s.Settings.RepositoryConfig
	if !s.Task.CheckMode {
		lock, err := lockAsHelm(path)
		if err != nil {
			return false, fmt.Errorf("cannot lock %s: %w", path, err)
		}
		defer lock.Close()
	}
	file, err := s.repositories()
	if err != nil {
		return false, err
	}
	changed, err = edit(file)
	if err != nil || !changed {
		return false, err
	}
	if !s.Task.CheckMode {
		data, err := yaml.Marshal(file)
		if err != nil {
			return false, err
		}
		if err := atomicfile.Write(path, data, staging.ModeOr(path, 0o600)); err != nil {
			return false, err
		}
	}
	s.Task.SetChanged()
	return true, nil
}

// lockAsHelm takes the lock that `helm repo add` takes, so that neither loses the other's entry.
func lockAsHelm(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(strings.TrimSuffix(path, filepath.Ext(path))+".lock", os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}
