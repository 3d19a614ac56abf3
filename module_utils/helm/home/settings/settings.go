// Package settings knows where Helm's files are, and what Helm tells the programs that it runs.
package settings

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/helmpath"
	"k8s.io/client-go/tools/clientcmd"
)

// Cluster is how plugins and post-renderers learn of a task's connection.
type Cluster struct {
	// Variables override the process's own: KUBECONFIG, HELM_NAMESPACE and the HELM_KUBE* ones.
	Variables map[string]string
	// Kubeconfig, unless nil, is content that takes the place of the files in KUBECONFIG.
	Kubeconfig map[string]any
}

// Settings is Helm's variables as the process has them, and the task's connection.
type Settings struct {
	*cli.EnvSettings
	// ContentCache is the folder in which Helm 4 keeps archives by their digest.
	ContentCache string
	cluster      Cluster
}

// New reads the environment, and no file.
func New(cluster Cluster) Settings {
	return Settings{cli.New(), cmp.Or(os.Getenv("HELM_CONTENT_CACHE"), helmpath.CachePath("content")), cluster}
}

// Namespace is the one that helm would use without --namespace.
func (s Settings) Namespace() string {
	if namespace := s.Getenv("HELM_NAMESPACE"); namespace != "" {
		return namespace
	}
	paths, context := s.cluster.Variables["KUBECONFIG"], s.cluster.Variables["HELM_KUBECONTEXT"]
	if paths == "" && context == "" {
		return s.EnvSettings.Namespace()
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	if paths != "" {
		rules.Precedence = filepath.SplitList(paths)
	}
	overrides := &clientcmd.ConfigOverrides{CurrentContext: cmp.Or(context, s.KubeContext)}
	// Like helm, this takes the default for a kubeconfig that cannot be used.
	namespace, _, _ := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).Namespace()
	return cmp.Or(namespace, "default")
}

// Getenv returns a variable as a program for the cluster would see it.
func (s Settings) Getenv(name string) string {
	return cmp.Or(s.cluster.Variables[name], os.Getenv(name))
}

// PluginVariables returns what helm tells a plugin.
func (s Settings) PluginVariables(name, folder string) map[string]string {
	variables := s.EnvVars()
	maps.Copy(variables, s.cluster.Variables)
	// The SDK would name this binary as HELM_BIN.
	helm, _ := exec.LookPath("helm")
	variables["HELM_BIN"], variables["HELM_NAMESPACE"] = cmp.Or(helm, "helm"), s.Namespace()
	variables["HELM_PLUGIN_NAME"], variables["HELM_PLUGIN_DIR"] = name, folder
	return variables
}
