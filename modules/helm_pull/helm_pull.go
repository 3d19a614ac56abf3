// Package helmpull downloads a Helm chart.
//
// Saves the chart's archive in a folder, or unpacks it there. It reports a change when the archive's
// bytes differ from those present, or when the unpacked chart is missing or of another version.
//
//kubego:added 0.1.0
package helmpull

import (
	"context"
	"errors"
	"path/filepath"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/shellopts"
)

// Module is helm_pull.
var Module = ansible.Define(ansible.Spec{Name: "helm_pull", Rules: ansible.Rules{
	MutuallyExclusive: [][]string{{"chart_version", "chart_devel"}},
	RequiredBy:        map[string][]string{"repo_username": {"repo_password"}, "repo_password": {"repo_username"}},
}}, run)

type options struct {
	// The chart: a URL, an `oci://` address, `repository/chart`, or with `repo_url` its name.
	ChartRef string `opt:"chart_ref,required"`
	// The chart's version, or a constraint such as `^1.2`. Without it, the newest.
	ChartVersion string `opt:"chart_version"`
	// Whether a prerelease counts as the newest.
	ChartDevel bool `opt:"chart_devel"`
	// The folder to put it in, which is created if need be.
	Destination string `opt:"destination,path,required"`
	// Whether to unpack it into a folder of the chart's name. That replaces another version, but
	// leaves an edited copy of the same version alone, with a warning.
	UntarChart bool `opt:"untar_chart" default:"false"`
	// Whether to replace what is there in any case.
	Force bool `opt:"force" default:"false"`
	// The URL of the repository that holds the chart. It need not have been added.
	RepoURL string `opt:"repo_url" aliases:"url,chart_repo_url"`
	// The user name for the repository or registry.
	RepoUsername string `opt:"repo_username" aliases:"username,chart_repo_username"`
	// Its password.
	RepoPassword string `opt:"repo_password,secret" aliases:"password,chart_repo_password"`
	// Whether to send them also to another host that the repository's index names.
	PassCredentials bool `opt:"pass_credentials" default:"false"`
	// A file with the certificates that the server's must chain to.
	ChartCACert string `opt:"chart_ca_cert,path"`
	// A file with a client certificate.
	ChartSSLCertFile string `opt:"chart_ssl_cert_file,path"`
	// A file with its key.
	ChartSSLKeyFile string `opt:"chart_ssl_key_file,path"`
	// Whether to skip the check of the server's certificate.
	SkipTLSCertsCheck bool `opt:"skip_tls_certs_check" aliases:"insecure_skip_tls_verify" default:"false"`
	// Whether to reach an OCI registry over plain HTTP.
	PlainHTTP bool `opt:"plain_http" default:"false"`
	// Whether to save the chart's provenance file beside the archive, unchecked.
	Provenance bool `opt:"provenance" default:"false"`
	// Whether to check the chart's signature before anything is saved.
	VerifyChart bool `opt:"verify_chart" default:"false"`
	// The public keys to check it with; `~/.gnupg/pubring.gpg` when unset.
	VerifyChartKeyring string `opt:"verify_chart_keyring,path"`
	helm.Downloads
	helm.Program
}

type result struct {
	// Says so when the chart was already there.
	//kubego:returned on failure, or when the chart was already there
	Msg string `json:"msg,omitempty"`
	helm.Outcome
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if err := errors.Join(o.readQuotesAndFlags(task), o.RefuseFlags()); err != nil {
		return nil, err
	}
	var changed bool
	var report string
	logins := shellopts.Login{Username: o.RepoUsername, Password: o.RepoPassword}.Readings(task)
	err := shellopts.TryEach(ctx, logins, func(login shellopts.Login) (err error) {
		changed, report, err = o.pull(login).Run(ctx, task)
		return err
	})
	out := &result{}
	out.Stdout, out.Command = report, helm.CommandLine(helm.Flags{
		"repo": o.RepoURL, "version": o.ChartVersion, "devel": o.ChartDevel, "destination": o.Destination, "untar": o.UntarChart,
		"prov": o.Provenance, "verify": o.VerifyChart, "keyring": o.VerifyChartKeyring, "pass-credentials": o.PassCredentials,
		"ca-file": o.ChartCACert, "cert-file": o.ChartSSLCertFile, "key-file": o.ChartSSLKeyFile,
		"insecure-skip-tls-verify": o.SkipTLSCertsCheck, "plain-http": o.PlainHTTP,
	}, "pull", o.ChartRef)
	if err == nil && !changed {
		out.Msg = "Chart " + o.ChartRef + " already exists in " + o.Destination
	}
	return out, out.Finish(task, err)
}

func (o *options) pull(login shellopts.Login) helm.Pull {
	access := download.Access{
		Username: login.Username, Password: login.Password, PassCredentials: o.PassCredentials, Insecure: o.SkipTLSCertsCheck,
		CAFile: o.ChartCACert, CertFile: o.ChartSSLCertFile, KeyFile: o.ChartSSLKeyFile, PlainHTTP: o.PlainHTTP,
	}
	return helm.Pull{
		Source:      repository.Source{Ref: o.ChartRef, RepoURL: o.RepoURL, Version: o.ChartVersion, Devel: o.ChartDevel, Access: access},
		Downloads:   o.Downloads,
		Destination: o.Destination, Untar: o.UntarChart, Force: o.Force, Provenance: o.Provenance, Verify: o.VerifyChart, Keyring: o.VerifyChartKeyring,
	}
}

func (o *options) readQuotesAndFlags(task *ansible.Task) error {
	var untarDir string
	_, err := shellopts.Options{
		Values: map[string]*string{
			"chart_ref": &o.ChartRef, "chart_version": &o.ChartVersion, "destination": &o.Destination, "repo_url": &o.RepoURL,
			"chart_ca_cert": &o.ChartCACert, "chart_ssl_cert_file": &o.ChartSSLCertFile, "chart_ssl_key_file": &o.ChartSSLKeyFile,
			"verify_chart_keyring": &o.VerifyChartKeyring,
		},
		Credentials: map[string]*string{"repo_username": &o.RepoUsername, "repo_password": &o.RepoPassword},
		Flags: map[string]any{
			"--version": &o.ChartVersion, "--devel": &o.ChartDevel, "--repo": &o.RepoURL, "--untar": &o.UntarChart, "--untardir": &untarDir,
			"--username": &o.RepoUsername, "--password": &o.RepoPassword, "--pass-credentials": &o.PassCredentials,
			"--ca-file": &o.ChartCACert, "--cert-file": &o.ChartSSLCertFile, "--key-file": &o.ChartSSLKeyFile,
			"--insecure-skip-tls-verify": &o.SkipTLSCertsCheck, "--plain-http": &o.PlainHTTP,
			"--prov": &o.Provenance, "--verify": &o.VerifyChart, "--keyring": &o.VerifyChartKeyring,
		},
	}.Read(task)
	if o.UntarChart && filepath.IsAbs(untarDir) {
		o.Destination = untarDir
	} else if o.UntarChart && untarDir != "" {
		o.Destination = filepath.Join(o.Destination, untarDir)
	}
	return err
}
