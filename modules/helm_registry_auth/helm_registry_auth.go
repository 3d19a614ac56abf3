// Package helmregistryauth logs in to an OCI registry for Helm, or out of it.
//
// Stores the credentials where the `helm` program does, once the registry has accepted them. It
// reports a change only when they differ from those stored.
//
//kubego:added 0.1.0
package helmregistryauth

import (
	"context"
	"errors"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/helm/home/download"
	"kubego/module_utils/helm/home/repository"
	"kubego/module_utils/helm/shellopts"
)

// Module is helm_registry_auth.
var Module = ansible.Define(ansible.Spec{Name: "helm_registry_auth", Rules: ansible.Rules{RequiredTogether: [][]string{{"username", "password"}}}}, run)

type options struct {
	// The registry's host, with its port if it has one.
	Host string `opt:"host,required" aliases:"registry_url"`
	// `present` logs in, and `absent` logs out.
	State string `opt:"state" default:"present" choices:"present,absent"`
	// The user name, which a login needs.
	Username string `opt:"username" aliases:"repo_username"`
	// The password or token.
	Password string `opt:"password,secret" aliases:"repo_password"`
	// A file with the certificates that the registry's must chain to.
	CAFile string `opt:"ca_file,path"`
	// A file with a client certificate.
	CertFile string `opt:"cert_file,path"`
	// A file with its key.
	KeyFile string `opt:"key_file,path"`
	// Whether to skip the check of the registry's certificate, and to allow it to answer in plain HTTP.
	Insecure bool `opt:"insecure" default:"false"`
	// Whether to reach the registry over plain HTTP.
	PlainHTTP bool `opt:"plain_http" default:"false"`
	helm.Downloads
	helm.Program
}

func run(ctx context.Context, task *ansible.Task, o *options) (*helm.Outcome, error) {
	if err := errors.Join(o.readQuotesAndFlags(task), o.RefuseFlags()); err != nil {
		return nil, err
	}
	task.Secret(ansible.URLPasswords(o.Host)...)
	files, host, out := o.Home(task), repository.RegistryHost(o.Host), &helm.Outcome{}
	if o.State == "absent" {
		out.Command = helm.CommandLine(nil, "registry", "logout", host)
		changed, err := files.Repositories.Logout(ctx, host)
		if changed && !task.CheckMode {
			out.Stderr = "Removing login credentials for " + host + "\n"
		}
		return out, out.Finish(task, err)
	}
	if o.Username == "" {
		return nil, errors.New("a login needs username and password")
	}
	out.Command = helm.CommandLine(helm.Flags{
		"ca-file": o.CAFile, "cert-file": o.CertFile, "key-file": o.KeyFile, "insecure": o.Insecure, "plain-http": o.PlainHTTP,
	}, "registry", "login", host)
	// kubernetes.core hands helm this password on standard input, so it is always literal.
	err := shellopts.TryEach(ctx, shellopts.Login{Username: o.Username}.Readings(task), func(login shellopts.Login) error {
		_, err := files.Repositories.Login(ctx, host, download.Access{
			Username: login.Username, Password: o.Password, CAFile: o.CAFile, CertFile: o.CertFile, KeyFile: o.KeyFile, Insecure: o.Insecure, PlainHTTP: o.PlainHTTP,
		})
		return err
	})
	if err == nil && !task.CheckMode {
		out.Stderr = "Login Succeeded\n"
	}
	return out, out.Finish(task, err)
}

func (o *options) readQuotesAndFlags(task *ansible.Task) error {
	_, err := shellopts.Options{
		Values:      map[string]*string{"host": &o.Host, "ca_file": &o.CAFile, "cert_file": &o.CertFile, "key_file": &o.KeyFile},
		Credentials: map[string]*string{"username": &o.Username},
		Flags: map[string]any{
			"--username": &o.Username, "--password": &o.Password, "--insecure": &o.Insecure, "--plain-http": &o.PlainHTTP,
			"--ca-file": &o.CAFile, "--cert-file": &o.CertFile, "--key-file": &o.KeyFile,
		},
	}.Read(task)
	return err
}
