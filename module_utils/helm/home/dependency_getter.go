package home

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
)

// dependencyGetter sends the SDK's downloads through Fetch, for its limits and so that a signal stops them.
type dependencyGetter struct {
	ctx          context.Context
	home         *Home
	repositories []*repo.Entry
	// cache holds the indexes that the SDK has fetched so far.
	cache string
}

// providers reads the plugins itself: the SDK would find none beside one that only Helm 4 can load.
func (g dependencyGetter) providers() getter.Providers {
	schemes := []string{"http", "https"}
	plugins, _ := g.home.Plugins() // a dependency that needs one then fails by its scheme
	for _, p := range plugins {
		for _, downloader := range p.metadata.Downloaders {
			schemes = append(schemes, downloader.Protocols...)
		}
	}
	return getter.Providers{
		{Schemes: []string{registry.OCIScheme}, New: getter.NewOCIGetter},
		{Schemes: schemes, New: func(...getter.Option) (getter.Getter, error) { return g, nil }},
	}
}

// Get finds the credentials anew, because only the SDK's own getters can read their options.
func (g dependencyGetter) Get(address string, _ ...getter.Option) (*bytes.Buffer, error) {
	data, err := g.home.Fetch(g.ctx, address, g.accessTo(address))
	return bytes.NewBuffer(data), err
}

func (g dependencyGetter) accessTo(address string) Access {
	if entry := holderOf(address, g.repositories); entry != nil {
		return accessOf(entry)
	}
	target, err := url.Parse(address)
	if err != nil || strings.HasSuffix(target.Path, "/index.yaml") {
		return Access{}
	}
	for _, entry := range g.repositories {
		if access := accessOf(entry); access != (Access{}) && g.lists(entry, address) {
			return access.towards(entry.URL, target)
		}
	}
	return Access{}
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
