package pack

import (
	"errors"
	"log"
	"net/url"
	"regexp"
	"strings"

	"kubego/sdk/collection"
	"kubego/sdk/project"
)

// RepositoryUsage describes the flag for Options.Repository.
const RepositoryUsage = "the `URL` of the source, which Ansible Galaxy demands (default: galaxy.yml's, or else the checkout's origin)"

// load reads the project's sources, gives them and the other collections the repository, and warns of what Galaxy's
// importer would refuse.
func (o Options) load(p *project.Project) (*collection.Collection, error) {
	if address, err := url.Parse(o.Repository); o.Repository != "" && (err != nil || !isWebAddress(address) || address.User != nil) {
		return nil, errors.New("--repository (REPOSITORY= for make) must be an http or https URL, with no user or password")
	}
	c, err := loadSources(p)
	if err != nil {
		return nil, err
	}
	repository := o.Repository
	if repository == "" {
		repository, _ = c.Info["repository"].(string)
	}
	if repository == "" {
		// It fails outside a checkout, and in one with no such remote.
		origin, _ := git(p, "remote", "get-url", "origin")
		repository = webAddressOf(strings.TrimSpace(origin))
	}
	if repository == "" {
		log.Print("Warning: Ansible Galaxy refuses a tarball that names no repository, and there is no origin on a server to take it from. Give --repository URL (REPOSITORY= for make)")
	} else {
		log.Printf("The repository is %s", repository)
		for _, each := range append([]*collection.Collection{c}, o.Others...) {
			each.Info["repository"] = repository
		}
	}
	if c.Info["license"] == nil && p.LicenseFile == "" {
		log.Print("Warning: Ansible Galaxy refuses a tarball that names no licence. Add license or license_file to galaxy.yml")
	}
	return c, nil
}

func isWebAddress(address *url.URL) bool {
	return (address.Scheme == "https" || address.Scheme == "http") && address.Host != ""
}

// As in git@host:team/project.git
var scpStyle = regexp.MustCompile(`^(?:[^@/]+@)?([^:/]+):/?([^/:].*)$`)

// webAddressOf turns the URL of a git remote into that of its web page, or returns "". The remote's may hold a token,
// which must not be published.
func webAddressOf(remote string) string {
	if !strings.Contains(remote, "://") {
		remote = scpStyle.ReplaceAllString(remote, "ssh://$1/$2")
	}
	address, err := url.Parse(remote)
	// With a bare slash in a password, the rest of it would pass for the path.
	if err != nil || strings.Contains(address.Path, "@") {
		return ""
	}
	page := url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), ".git")}
	// A host with no dot is an alias in the user's SSH settings.
	if (page.Scheme == "ssh" || page.Scheme == "git") && strings.Contains(address.Hostname(), ".") {
		page.Scheme, page.Host = "https", address.Hostname()
	}
	if !isWebAddress(&page) {
		return ""
	}
	return page.String()
}
