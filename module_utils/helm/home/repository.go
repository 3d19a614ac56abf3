package home

import (
	"context"

	"kubego/module_utils/helm/home/internal/repository"
)

// Repository is what a task asks of one entry. What it leaves nil or empty stays as it is.
type Repository = repository.Repository

// Source is where a chart comes from.
type Source = repository.Source

// ErrNameTaken is the refusal to point a repository's name elsewhere.
var ErrNameTaken = repository.ErrNameTaken

// ErrNoRepository is Download's refusal of a name that starts with no repository's.
var ErrNoRepository = repository.ErrNoRepository

func (h *Home) store() repository.Store {
	return repository.Store{Task: h.task, Settings: h.settings, Downloads: h.downloads(), PluginSchemes: h.installed().Schemes, Refreshed: h.refreshed}
}

// AddRepository stores a repository once its index has been read, and reports whether that changes anything.
func (h *Home) AddRepository(ctx context.Context, wanted Repository) (changed bool, err error) {
	return h.store().AddRepository(ctx, wanted)
}

// RemoveRepository forgets a repository and its cached index, and reports whether it was there.
func (h *Home) RemoveRepository(name string) (changed bool, err error) {
	return h.store().RemoveRepository(name)
}

// HasLogin reports whether a repository is stored with just this login.
func (h *Home) HasLogin(name, username, password string) bool {
	return h.store().HasLogin(name, username, password)
}

// Refresh downloads every repository's index, but soon gives up on any other than the needed one, whose name may be empty.
func (h *Home) Refresh(ctx context.Context, needed string) error {
	return h.store().Refresh(ctx, needed)
}

// Download gets a chart, and with provenance its signature too. It writes only to Helm's cache.
func (h *Home) Download(ctx context.Context, source Source, provenance bool) (*Archive, error) {
	return h.store().Download(ctx, source, provenance)
}

// UpdateDependencies does to a chart's folder what `helm dependency update` does, in check mode too.
func (h *Home) UpdateDependencies(ctx context.Context, folder string, access Access) error {
	return h.store().UpdateDependencies(ctx, folder, access)
}

// RegistryHost cuts the scheme and the repository from a registry's address.
func RegistryHost(address string) string { return repository.RegistryHost(address) }

// Login stores credentials once the registry has accepted them, and reports whether they are new.
func (h *Home) Login(ctx context.Context, host string, access Access) (changed bool, err error) {
	return h.store().Login(ctx, host, access)
}

// Logout forgets a registry's credentials, and reports whether there were any.
func (h *Home) Logout(ctx context.Context, host string) (changed bool, err error) {
	return h.store().Logout(ctx, host)
}
