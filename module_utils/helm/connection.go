// Package helm renders charts and keeps releases, on the Helm SDK. No type of the SDK leaves it or
// its sub-packages, so that another major version of Helm is a change to this folder alone.
//
// Start at Release.Deploy. Whether a release is upgraded, and why, is decided in internal/plan.
package helm

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/settings"
	"kubego/module_utils/kube"
)

// Program is the option binary_path, with which kubernetes.core finds the helm program.
type Program struct {
	// Accepted and unused: no `helm` program is run. Flags after the path are refused.
	BinaryPath string `opt:"binary_path,path"`
}

// RefuseFlags fails for a flag in binary_path, such as --kube-context, without which the task would do something else.
func (p Program) RefuseFlags() error {
	for word := range strings.FieldsSeq(p.BinaryPath) {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && name != "--debug" {
			return fmt.Errorf("binary_path: the flag %s in it is not supported, as no helm program is run; "+
				"use the module's own options, or Helm's variables in the task's environment", name)
		}
	}
	return nil
}

// Downloads is the option download_timeout, of the modules that download.
type Downloads struct {
	// Seconds that a repository, registry or git server may be silent; 120 when unset, and no limit for 0.
	// A whole download may take two minutes, or this long if that is more.
	//kubego:added 0.2.0
	DownloadTimeout *float64 `opt:"download_timeout"`
}

// Home opens Helm's files for a task that has no connection options.
func (d Downloads) Home(task *ansible.Task) *home.Home {
	return home.Open(task, settings.Cluster{}, d.DownloadTimeout)
}

// Connection is the connection options of the Helm modules.
type Connection struct {
	// A kubeconfig: a path, several paths as a list or joined by `:`, or the content as a dictionary.
	// Over a local connection a path is searched like `files/`, and the file may be vaulted.
	// Without it, `KUBECONFIG` is tried, then `~/.kube/config`, then in-cluster credentials.
	Kubeconfig kube.Kubeconfig `opt:"kubeconfig,vault" aliases:"kubeconfig_path" env:"K8S_AUTH_KUBECONFIG"`
	// The kubeconfig context to use in place of the current one.
	Context string `opt:"context" aliases:"kube_context" env:"K8S_AUTH_CONTEXT"`
	// Whether to verify the API server's certificate. When unset, the kubeconfig may turn that off.
	ValidateCerts bool `opt:"validate_certs" aliases:"verify_ssl" default:"true" env:"K8S_AUTH_VALIDATE_CERTS,K8S_AUTH_VERIFY_SSL"`
	kube.Access
	Program
}

// Exclusive lists the connection options that may not be combined, followed by a module's own.
func Exclusive(more ...[]string) [][]string {
	return append([][]string{{"context", "ca_cert"}, {"context", "validate_certs"}}, more...)
}

// variables pairs Helm's variables with the options that override them.
func (c *Connection) variables() map[string]*string {
	return map[string]*string{
		"HELM_KUBECONTEXT": &c.Context, "HELM_KUBEAPISERVER": &c.Host, "HELM_KUBETOKEN": &c.APIKey, "HELM_KUBECAFILE": &c.CACert,
		"HELM_KUBEASUSER": &c.ImpersonateUser, "HELM_KUBETLS_SERVER_NAME": &c.TLSServerName,
	}
}

// HomeFor opens Helm's files. Plugins and post-renderers learn of the connection through Helm's variables, as they would from helm.
func (c Connection) HomeFor(task *ansible.Task, namespace string, downloads Downloads) *home.Home {
	variables := c.variables()
	variables["HELM_NAMESPACE"] = &namespace
	variables["KUBECONFIG"] = new(strings.Join(c.Kubeconfig.Paths, string(os.PathListSeparator)))
	variables["HELM_KUBEASGROUPS"] = new(strings.Join(c.ImpersonateGroups, ","))
	if task.Given("validate_certs") {
		variables["HELM_KUBEINSECURE_SKIP_TLS_VERIFY"] = new(strconv.FormatBool(!c.ValidateCerts))
	}
	cluster := settings.Cluster{Variables: map[string]string{}, Kubeconfig: c.Kubeconfig.Content}
	for name, value := range variables {
		if *value != "" {
			cluster.Variables[name] = *value
		}
	}
	return home.Open(task, cluster, downloads.DownloadTimeout)
}

func (c Connection) connect(task *ansible.Task) (*kube.Client, error) {
	if err := c.RefuseFlags(); err != nil {
		return nil, err
	}
	for name, value := range c.variables() {
		*value = cmp.Or(*value, os.Getenv(name))
	}
	task.Secret(c.APIKey)
	if len(c.ImpersonateGroups) == 0 {
		c.ImpersonateGroups = strings.FieldsFunc(os.Getenv("HELM_KUBEASGROUPS"), func(r rune) bool { return r == ',' })
	}
	options := kube.Connection{Kubeconfig: c.Kubeconfig, Context: c.Context, Access: c.Access, LikeKubectl: true}
	if task.Given("validate_certs") {
		options.ValidateCerts = &c.ValidateCerts
	} else if skip, _ := strconv.ParseBool(os.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY")); skip {
		options.ValidateCerts = new(false)
	}
	return kube.Connect(task, options)
}
