package home

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/repo"
)

// Source is where a chart comes from.
type Source struct {
	// Ref is a URL, an oci:// address, repository/chart, or with RepoURL a chart's name.
	Ref, RepoURL string
	// Version may be a constraint. Without it the newest is taken, and with Devel prereleases count.
	Version string
	Devel   bool
	Access
}

// Archive is a downloaded chart.
type Archive struct {
	// Name is the file name that helm would give it.
	Name             string
	Data, Provenance []byte
}

// Download gets a chart, and with provenance its signature too. It writes nothing.
func (h *Home) Download(ctx context.Context, source Source, provenance bool) (*Archive, error) {
	if source.Version = strings.TrimSpace(source.Version); source.Version == "" && source.Devel {
		source.Version = ">0.0.0-0"
	}
	address, access, err := h.resolve(ctx, source)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(address.String(), ociPrefix) {
		if !strings.HasPrefix(source.Ref, ociPrefix) && !strings.HasPrefix(source.RepoURL, ociPrefix) {
			source.Version = "" // the index's address holds the tag
		}
		return h.pull(ctx, address, source.Version, access, provenance)
	}
	archive := &Archive{Name: path.Base(address.Path)}
	if archive.Data, err = h.Fetch(ctx, address.String(), access); err == nil && provenance {
		address.Path, address.RawPath = address.Path+".prov", ""
		archive.Provenance, err = h.Fetch(ctx, address.String(), access)
	}
	return archive, err
}

func (h *Home) resolve(ctx context.Context, source Source) (*url.URL, Access, error) {
	if strings.HasPrefix(source.RepoURL, ociPrefix) && !IsURL(source.Ref) {
		source.Ref = strings.TrimRight(source.RepoURL, "/") + "/" + source.Ref
	}
	if source.RepoURL != "" && !IsURL(source.Ref) {
		index, _, err := h.fetchIndex(ctx, source.RepoURL, source.Access)
		if err != nil {
			return nil, Access{}, err
		}
		return lookUp(index, source, "")
	}
	file, err := h.repositories()
	if err != nil {
		return nil, Access{}, err
	}
	if IsURL(source.Ref) {
		if entry := holderOf(source.Ref, file.Repositories); entry != nil {
			source.Access = source.over(accessOf(entry))
		}
		address, err := url.Parse(source.Ref)
		return address, source.Access, err
	}
	name, chart, _ := strings.Cut(source.Ref, "/")
	entry := file.Get(name)
	if entry == nil || chart == "" {
		return nil, Access{}, fmt.Errorf("repo %s not found, and %q is not a path either; add the repository with helm_repository, or give its URL", name, source.Ref)
	}
	index, err := h.indexOf(ctx, entry)
	if err != nil {
		return nil, Access{}, err
	}
	source.Ref, source.RepoURL, source.Access = chart, entry.URL, source.over(accessOf(entry))
	return lookUp(index, source, "; its cached index may be old, which update_repo_cache mends")
}

// over fills what a task leaves out from a repository's entry.
func (a Access) over(stored Access) Access {
	if a.Username == "" {
		a.Username, a.Password = stored.Username, stored.Password
	}
	a.CAFile, a.CertFile, a.KeyFile = cmp.Or(a.CAFile, stored.CAFile), cmp.Or(a.CertFile, stored.CertFile), cmp.Or(a.KeyFile, stored.KeyFile)
	a.Insecure, a.PassCredentials = a.Insecure || stored.Insecure, a.PassCredentials || stored.PassCredentials
	return a
}

func lookUp(index *repo.IndexFile, source Source, hint string) (*url.URL, Access, error) {
	found, err := index.Get(source.Ref, source.Version)
	if err != nil || len(found.URLs) == 0 {
		return nil, Access{}, fmt.Errorf("chart %q matching %q not found in %s%s", source.Ref, cmp.Or(source.Version, "*"), source.RepoURL, hint)
	}
	resolved, err := repo.ResolveReferenceURL(source.RepoURL, found.URLs[0])
	if err != nil {
		return nil, Access{}, err
	}
	address, err := url.Parse(resolved)
	if err != nil {
		return nil, Access{}, err
	}
	return address, source.towards(source.RepoURL, address), nil
}

// towards keeps a repository's password from another host that its index names.
func (a Access) towards(repository string, address *url.URL) Access {
	if origin, err := url.Parse(repository); err != nil || !a.PassCredentials && !sameOrigin(origin, address) {
		a.Username, a.Password = "", ""
	}
	return a
}

// holderOf returns the innermost repository that an address lies in, or nil. Of two with one URL it prefers one with a login.
func holderOf(address string, repositories []*repo.Entry) (holder *repo.Entry) {
	longest := 0
	for _, entry := range repositories {
		base, _, _ := strings.Cut(entry.URL, "?")
		base = strings.TrimRight(base, "/") + "/"
		if strings.HasPrefix(address, base) && (len(base) > longest || len(base) == longest && holder.Username == "") {
			holder, longest = entry, len(base)
		}
	}
	return holder
}

// Verify checks the archive's signature against a keyring, by default GnuPG's, and says who signed it.
func (a *Archive) Verify(keyring string) (report string, err error) {
	gnupg := cmp.Or(os.Getenv("GNUPGHOME"), filepath.Join(os.Getenv("HOME"), ".gnupg"))
	err = InTempFolder(func(folder string) error {
		file := filepath.Join(folder, a.Name)
		if err := cmp.Or(os.WriteFile(file, a.Data, 0o600), os.WriteFile(file+".prov", a.Provenance, 0o600)); err != nil {
			return err
		}
		verified, err := downloader.VerifyChart(file, cmp.Or(keyring, filepath.Join(gnupg, "pubring.gpg")))
		if err != nil {
			return fmt.Errorf("cannot verify %s: %w", a.Name, err)
		}
		for name := range verified.SignedBy.Identities {
			report += "Signed by: " + name + "\n"
		}
		report += fmt.Sprintf("Using Key With Fingerprint: %X\nChart Hash Verified: %s\n", verified.SignedBy.PrimaryKey.Fingerprint, verified.FileHash)
		return nil
	})
	return report, err
}
