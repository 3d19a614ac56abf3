package repository

import (
	"bytes"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/helm/home/download"
)

// dependencyGetter makes the SDK's downloads, so that they have our limits and cache, and a signal stops them.
type dependencyGetter struct {
	ctx          context.Context
	store        Store
	repositories []*repo.Entry
	// charts are the names of the dependencies.
	charts []string
	// sources are their repositories: each a URL, or an added one's name after "@" or "alias:".
	sources []string

	mutex sync.Mutex
	// listings has, by an archive's address, what the indexes fetched so far say of it.
	listings map[string][]listing
}

// listing is one index's mention of an archive.
type listing struct{ indexAddress, digest string }

// providers does not use the SDK's list of plugins, which is empty if any of them is for Helm 4 only.
func (g *dependencyGetter) providers() getter.Providers {
	schemes := append([]string{"http", "https"}, g.store.PluginSchemes()...)
	return getter.Providers{
		{Schemes: []string{registry.OCIScheme}, New: getter.NewOCIGetter},
		{Schemes: schemes, New: func(...getter.Option) (getter.Getter, error) { return g, nil }},
	}
}

// Get looks the credentials up itself, because only the SDK's own getters can read their options.
func (g *dependencyGetter) Get(address string, _ ...getter.Option) (*bytes.Buffer, error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, download.Explain(err)
	}
	var data []byte
	if strings.HasSuffix(target.Path, "/index.yaml") {
		data, err = g.index(address, target)
	} else {
		data, err = g.store.fetchArchive(g.ctx, g.locate(address, target))
	}
	return bytes.NewBuffer(data), err
}

// index returns only the dependencies' entries, since the SDK parses each index several times.
func (g *dependencyGetter) index(address string, target *url.URL) ([]byte, error) {
	if g.isUnused(address) {
		return []byte("apiVersion: v1\nentries: {}\n"), nil
	}
	var access download.Access
	if entry := containing(address, g.repositories); entry != nil {
		access = accessOf(entry)
	}
	data, err := g.store.Downloads.Fetch(g.ctx, address, access)
	if err != nil {
		return nil, err
	}
	index, data, err := parseEntries(data, g.charts...)
	if err != nil {
		return nil, err
	}
	repository := target.JoinPath("..").String()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, chart := range g.charts {
		for _, version := range index.Entries[chart] {
			for _, listed := range version.URLs {
				archive, _ := repo.ResolveReferenceURL(repository, listed) // the SDK reports one that it needs and cannot parse
				g.listings[archive] = append(g.listings[archive], listing{address, version.Digest})
			}
		}
	}
	return data, nil
}

// isUnused reports whether an index is that of an added repository from which no dependency comes. The SDK asks for them all.
func (g *dependencyGetter) isUnused(address string) (unused bool) {
	for _, entry := range g.repositories {
		if index, _ := repo.ResolveReferenceURL(entry.URL, "index.yaml"); index != address {
			continue
		}
		if slices.ContainsFunc(g.sources, func(source string) bool {
			index, _ := repo.ResolveReferenceURL(source, "index.yaml")
			return index == address || source == "@"+entry.Name || source == "alias:"+entry.Name
		}) {
			return false
		}
		unused = true
	}
	return unused
}

// locate finds an archive's digest, and the login of the repository that holds or lists it.
func (g *dependencyGetter) locate(address string, target *url.URL) location {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	at, listings := location{address: address}, g.listings[address]
	// Where indexes disagree on the digest, only a download can tell.
	if len(listings) > 0 && !slices.ContainsFunc(listings, func(other listing) bool { return other.digest != listings[0].digest }) {
		at.digest = listings[0].digest
	}
	if entry := containing(address, g.repositories); entry != nil {
		at.access = accessOf(entry)
		return at
	}
	for _, entry := range g.repositories {
		index, _ := repo.ResolveReferenceURL(entry.URL, "index.yaml")
		listsIt := slices.ContainsFunc(listings, func(one listing) bool { return one.indexAddress == index })
		if access := accessOf(entry); listsIt && access != (download.Access{}) {
			at.access = download.ForAddress(access, entry.URL, target)
			break
		}
	}
	return at
}
