// Package helmrepository adds and removes a Helm chart repository.
//
// Edits the `repositories.yaml` that the `helm` program uses, under the same lock, once the
// repository's index has been read. It needs no cluster, and takes the connection options so that
// it can share `module_defaults` with the other Helm modules.
package helmrepository

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/helm/home"
)

// Module is helm_repository.
var Module = ansible.Define(ansible.Spec{Name: "helm_repository", Group: "helm", CompatGroup: "helm", Rules: ansible.Rules{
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

type result struct {
	// The repository's name.
	RepoName string `json:"repo_name"`
	// Its URL, as given.
	RepoURL *string `json:"repo_url"`
	helm.Outcome
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	files, out := o.Bound(o.Home(task, "")), &result{RepoName: o.RepoName}
	if o.RepoURL != "" {
		out.RepoURL = &o.RepoURL
	}
	var changed bool
	var err error
	done := "added to"
	if o.RepoState == "absent" {
		done, out.Command = "removed from", helm.CommandLine(nil, "repo", "rm", o.RepoName)
		changed, err = files.RemoveRepository(o.RepoName)
	} else {
		out.Command = helm.CommandLine(helm.Flags{
			"force-update": o.ForceUpdate, "pass-credentials": o.PassCredentials, "ca-file": o.RepoCACert, "insecure-skip-tls-verify": o.InsecureSkipTLSVerify,
		}, "repo", "add", o.RepoName, o.RepoURL)
		changed, err = o.add(ctx, task, files)
	}
	if errors.Is(err, home.ErrNameTaken) {
		return nil, err
	}
	if changed && !task.CheckMode {
		out.Stdout = fmt.Sprintf("%q has been %s your repositories\n", o.RepoName, done)
	}
	return out, out.Finish(task, err)
}

func (o *options) add(ctx context.Context, task *ansible.Task, files *home.Home) (changed bool, err error) {
	wanted := home.Repository{Name: o.RepoName, URL: o.RepoURL, Username: o.RepoUsername, Password: o.RepoPassword, Force: o.ForceUpdate}
	if task.Given("insecure_skip_tls_verify") {
		wanted.Insecure = &o.InsecureSkipTLSVerify
	}
	if task.Given("pass_credentials") {
		wanted.PassCredentials = &o.PassCredentials
	}
	if o.RepoCACert != "" {
		// Later tasks run in other folders.
		if wanted.CAFile, err = filepath.Abs(o.RepoCACert); err != nil {
			return false, err
		}
	}
	return files.AddRepository(ctx, wanted)
}
