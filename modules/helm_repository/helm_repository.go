// Package helmrepository adds and removes a Helm chart repository.
//
// Edits the `repositories.yaml` that the `helm` program uses, under the same lock, once the
// repository's index has been read. It needs no cluster, and takes the connection options so that
// it can share `module_defaults` with the other Helm modules.
//
//kubego:added 0.1.0
package helmrepository

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/shellopts"
)

// Module is helm_repository.
var Module = ansible.Define(ansible.Spec{Name: "helm_repository", Group: "helm", Rules: ansible.Rules{
	MutuallyExclusive: helm.Exclusive(),
	RequiredTogether:  [][]string{{"repo_username", "repo_password"}},
	RequiredIf:        []ansible.RequiredIf{{Option: "repo_state", Value: "present", Requires: []string{"repo_url"}}},
}}, run)

type options struct {
	// The repository's name.
	RepoName string `opt:"repo_name,required" aliases:"name"`
	// Its URL. A trailing slash makes no difference.
	RepoURL string `opt:"repo_url" aliases:"url"`
	// Whether it should be there.
	RepoState string `opt:"repo_state" aliases:"state" default:"present" choices:"present,absent"`
	// The user name for basic authentication. Without it, stored credentials stay.
	RepoUsername string `opt:"repo_username" aliases:"username"`
	// The password, which Helm's file holds in plain text.
	RepoPassword string `opt:"repo_password,secret" aliases:"password"`
	// Whether to send them also to another host that the repository's index names.
	PassCredentials bool `opt:"pass_credentials" default:"false"`
	// A file with the certificates that the repository's must chain to. `ca_cert` is the API server's.
	RepoCACert string `opt:"repo_ca_cert,path"`
	// Whether to skip the check of the repository's certificate.
	InsecureSkipTLSVerify bool `opt:"insecure_skip_tls_verify" aliases:"skip_tls_certs_check" default:"false"`
	// Whether to replace the entry and its index in any case, even if the name has another URL. Always a change.
	ForceUpdate bool `opt:"force_update" aliases:"force" default:"false"`
	helm.Downloads
	helm.Connection
}

// flags is what only helm's flags, inside an option, can say.
type flags struct {
	given             map[string]bool
	certFile, keyFile string
}

type result struct {
	// The repository's name.
	//kubego:sample stable
	RepoName string `json:"repo_name"`
	// Its URL, as given.
	RepoURL *string `json:"repo_url"`
	helm.Outcome
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	extra, err := o.readQuotesAndFlags(task)
	if err = errors.Join(err, o.RefuseFlags()); err != nil {
		return nil, err
	}
	files, out := o.HomeFor(task, "", o.Downloads), &result{RepoName: o.RepoName}
	if o.RepoURL != "" {
		out.RepoURL = &o.RepoURL
	}
	var changed bool
	done := "added to"
	if o.RepoState == "absent" {
		done, out.Command = "removed from", helm.CommandLine(nil, "repo", "rm", o.RepoName)
		changed, err = files.Repositories.Remove(o.RepoName)
	} else {
		out.Command = helm.CommandLine(helm.Flags{
			"force-update": o.ForceUpdate, "pass-credentials": o.PassCredentials, "ca-file": o.RepoCACert, "insecure-skip-tls-verify": o.InsecureSkipTLSVerify,
		}, "repo", "add", o.RepoName, o.RepoURL)
		changed, err = o.add(ctx, task, files, extra)
	}
	if errors.Is(err, repository.ErrNameTaken) {
		return nil, err
	}
	if changed && !task.CheckMode {
		out.Stdout = fmt.Sprintf("%q has been %s your repositories\n", o.RepoName, done)
	}
	return out, out.Finish(task, err)
}

func (o *options) readQuotesAndFlags(task *ansible.Task) (extra flags, err error) {
	extra.given, err = shellopts.Options{
		Values:      map[string]*string{"repo_name": &o.RepoName, "repo_url": &o.RepoURL},
		Credentials: map[string]*string{"repo_username": &o.RepoUsername, "repo_password": &o.RepoPassword},
		Flags: map[string]any{
			"--username": &o.RepoUsername, "--password": &o.RepoPassword, "--pass-credentials": &o.PassCredentials,
			"--ca-file": &o.RepoCACert, "--cert-file": &extra.certFile, "--key-file": &extra.keyFile,
			"--insecure-skip-tls-verify": &o.InsecureSkipTLSVerify, "--force-update": &o.ForceUpdate,
		},
	}.Read(task)
	return extra, err
}

func (o *options) add(ctx context.Context, task *ansible.Task, files *home.Home, extra flags) (changed bool, err error) {
	wanted := repository.Repository{Name: o.RepoName, URL: o.RepoURL, CAFile: o.RepoCACert, CertFile: extra.certFile, KeyFile: extra.keyFile, Force: o.ForceUpdate}
	if task.Given("insecure_skip_tls_verify") || extra.given["--insecure-skip-tls-verify"] {
		wanted.Insecure = &o.InsecureSkipTLSVerify
	}
	if task.Given("pass_credentials") || extra.given["--pass-credentials"] {
		wanted.PassCredentials = &o.PassCredentials
	}
	// Later tasks run in other folders.
	for _, path := range []*string{&wanted.CAFile, &wanted.CertFile, &wanted.KeyFile} {
		if *path == "" {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return false, err
		}
	}
	logins := shellopts.Login{Username: o.RepoUsername, Password: o.RepoPassword}.Readings(task)
	// Keep the login that is stored, quoted or not: a public index accepts both, so trying them would not tell.
	if i := slices.IndexFunc(logins, func(l shellopts.Login) bool { return files.Repositories.HasLogin(o.RepoName, l.Username, l.Password) }); i > 0 {
		logins[0], logins[i] = logins[i], logins[0]
	}
	err = shellopts.TryEach(ctx, logins, func(login shellopts.Login) (err error) {
		wanted.Username, wanted.Password = login.Username, login.Password
		changed, err = files.Repositories.Add(ctx, wanted)
		return err
	})
	return changed, err
}
