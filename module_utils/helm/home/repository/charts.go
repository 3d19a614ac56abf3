package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/helm/home/download"
)

// Source is where a chart comes from.
type Source struct {
	// Ref is a URL, an oci:// address, repository/chart, or with RepoURL a chart's name.
	Ref, RepoURL string
	// Version may be a constraint. Without it the newest is taken, and with Devel prereleases count.
	Version string
	Devel   bool
	download.Access
}

// ErrNoRepository ends the error for a chart whose name starts with no repository's.
var ErrNoRepository = errors.New("add the repository with helm_repository, or give its URL")

// Download gets a chart, and with provenance its signature too. It writes only to Helm's cache.
func (s Store) Download(ctx context.Context, source Source, provenance bool) (*download.Archive, error) {
	archive, err := s.download(ctx, source, provenance)
	if err == nil {
		return archive, nil
	}
	withheld := s.withheld(s.repositoriesFile(), s.loginsFile())
	// Which entry an address belongs to is withheld too.
	if name, _, _ := strings.Cut(source.Ref, "/"); !download.IsURL(source.Ref) && !strings.HasPrefix(source.RepoURL, download.OCIPrefix) {
		withheld = slices.DeleteFunc(withheld, func(other string) bool { return other != name })
	}
	return nil, s.blameWithheld(err, withheld)
}

func (s Store) download(ctx context.Context, source Source, provenance bool) (*download.Archive, error) {
	source.Version = strings.TrimSpace(source.Version)
	if source.Version == "" && source.Devel {
		source.Version = ">0.0.0-0"
	}
	at, err := s.resolve(ctx, source)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(at.address)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(address.String(), download.OCIPrefix) {
		if !strings.HasPrefix(source.Ref, download.OCIPrefix) && !strings.HasPrefix(source.RepoURL, download.OCIPrefix) {
			source.Version = "" // the index's address holds the tag
		}
		client, err := s.downloads()
		if err != nil {
			return nil, err
		}
		return client.Pull(ctx, address, source.Version, at.access, provenance)
	}
	archive := &download.Archive{Name: path.Base(address.Path)}
	archive.Data, err = s.fetchArchive(ctx, at)
	if err == nil && provenance {
		address.Path, address.RawPath = address.Path+".prov", ""
		archive.Provenance, err = s.Downloads.Fetch(ctx, address.String(), at.access)
	}
	return archive, err
}

func (s Store) resolve(ctx context.Context, source Source) (location, error) {
	if strings.HasPrefix(source.RepoURL, download.OCIPrefix) && !download.IsURL(source.Ref) {
		source.Ref = strings.TrimRight(source.RepoURL, "/") + "/" + source.Ref
	}
	if source.RepoURL != "" && !download.IsURL(source.Ref) {
		index, err := s.fetchEntry(ctx, source.RepoURL, source.Access, source.Ref)
		if err != nil {
			return location{}, err
		}
		return lookUp(index, source, "")
	}
	file, err := s.repositories()
	if err != nil {
		return location{}, err
	}
	if download.IsURL(source.Ref) {
		if entry := containing(source.Ref, file.Repositories); entry != nil {
			source.Access = download.WithDefaults(source.Access, accessOf(entry))
		}
		address, err := url.Parse(source.Ref)
		if err != nil {
			return location{}, err
		}
		return location{address: address.String(), access: source.Access}, nil
	}
	name, chart, _ := strings.Cut(source.Ref, "/")
	entry := file.Get(name)
	if entry == nil || chart == "" {
		return location{}, fmt.Errorf("repo %s not found, and %q is not a path either; %w", name, source.Ref, ErrNoRepository)
	}
	index, err := s.entryOf(ctx, entry, chart)
	if err != nil {
		return location{}, err
	}
	source.Ref, source.RepoURL, source.Access = chart, entry.URL, download.WithDefaults(source.Access, accessOf(entry))
	return lookUp(index, source, "; its cached index may be old, which update_repo_cache mends")
}

func lookUp(index *repo.IndexFile, source Source, hint string) (location, error) {
	found, err := index.Get(source.Ref, source.Version)
	if err != nil || len(found.URLs) == 0 {
		return location{}, fmt.Errorf("chart %q matching %q not found in %s%s", source.Ref, cmp.Or(source.Version, "*"), source.RepoURL, hint)
	}
	resolved, err := repo.ResolveReferenceURL(source.RepoURL, found.URLs[0])
	if err != nil {
		return location{}, err
	}
	address, err := url.Parse(resolved)
	if err != nil {
		return location{}, err
	}
	return location{address.String(), download.ForAddress(source.Access, source.RepoURL, address), found.Digest}, nil
}

// containing returns the repository with the longest URL that an address starts with, or nil. Of two with one URL it prefers one with a login.
func containing(address string, repositories []*repo.Entry) (found *repo.Entry) {
	longest := 0
	for _, entry := range repositories {
		base, _, _ := strings.Cut(entry.URL, "?")
		base = strings.TrimRight(base, "/") + "/"
		if strings.HasPrefix(address, base) && (len(base) > longest || len(base) == longest && found.Username == "") {
			found, longest = entry, len(base)
		}
	}
	return found
}
