package repository

import (
	"bytes"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/helm/home/internal/download"
)

// dependencyGetter sends the SDK's downloads through Fetch, for its limits and so that a signal stops them.
type dependencyGetter struct {
	ctx          context.Context
	store        Store
	repositories []*repo.Entry
	// cache holds the indexes that the SDK has fetched so far.
	cache string
}

// providers does not use the SDK's list of plugins, which is empty if any of them is for Helm 4 only.
func (g dependencyGetter) providers() getter.Providers {
	schemes := append([]string{"http", "https"}, g.store.PluginSchemes()...)
	return getter.Providers{
		{Schemes: []string{registry.OCIScheme}, New: getter.NewOCIGetter},
		{Schemes: schemes, New: func(...getter.Option) (getter.Getter, error) { return g, nil }},
	}
}

// Get looks the credentials up itself, because only the SDK's own getters can read their options.
func (g dependencyGetter) Get(address string, _ ...getter.Option) (*bytes.Buffer, error) {
	data, err := g.store.Downloads.Fetch(g.ctx, address, g.accessTo(address))
	return bytes.NewBuffer(data), err
}

func (g dependencyGetter) accessTo(address string) download.Access {
	if entry := containing(address, g.repositories); entry != nil {
		return accessOf(entry)
	}
	target, err := url.Parse(address)
	if err != nil || strings.HasSuffix(target.Path, "/index.yaml") {
		return download.Access{}
	}
	for _, entry := range g.repositories {
		if access := accessOf(entry); access != (download.Access{}) && g.lists(entry, address) {
			return download.ForAddress(access, entry.URL, target)
		}
	}
	return download.Access{}
}

func (g dependencyGetter) lists(entry *repo.Entry, address string) bool {
	index, err := repo.LoadIndexFile(filepath.Join(g.cache, helmpath.CacheIndexFile(entry.Name)))
	if err != nil {
		return false
	}
	for _, versions := range index.Entries {
		for _, version := range versions {
			if slices.ContainsFunc(version.URLs, func(listed string) bool {
				resolved, _ := repo.ResolveReferenceURL(entry.URL, listed)
				return resolved == address
			}) {
				return true
			}
		}
	}
	return false
}
