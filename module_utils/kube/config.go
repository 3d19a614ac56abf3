package kube

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kubego/module_utils/ansible"
)

const inClusterNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// loadConfig finds the cluster and credentials, and the namespace that goes with them.
func (c Connection) loadConfig(task *ansible.Task) (config *rest.Config, namespace string, err error) {
	selfContained := c.Host != "" && (c.APIKey != "" || c.Password != "" || c.ClientCert != "")
	if selfContained && !c.LikeKubectl {
		return &rest.Config{}, "", nil
	}
	if c.Kubeconfig.Paths != nil || c.Kubeconfig.Content != nil || c.Context != "" {
		return c.fromKubeconfig(task)
	}
	if !c.LikeKubectl {
		if config, namespace, err := inCluster(); err == nil {
			return config, namespace, nil
		}
	}
	config, namespace, err = c.fromKubeconfig(task)
	if !errors.Is(err, errNoKubeconfig) {
		return config, namespace, err
	}
	if c.Host != "" {
		return &rest.Config{}, "", nil
	}
	if config, namespace, err := inCluster(); err == nil {
		return config, namespace, nil
	}
	return nil, "", fmt.Errorf("%w, and this is not a pod with a service account; set kubeconfig, or host and api_key", err)
}

func inCluster() (*rest.Config, string, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, "", err
	}
	namespace, _ := os.ReadFile(inClusterNamespaceFile)
	return config, strings.TrimSpace(string(namespace)), nil
}

func (c Connection) fromKubeconfig(task *ansible.Task) (*rest.Config, string, error) {
	loaded, err := c.Kubeconfig.load(task)
	if err != nil {
		return nil, "", err
	}
	if len(loaded.Contexts) == 0 && c.Context == "" {
		return nil, "", fmt.Errorf("%w that holds a context", errNoKubeconfig)
	}
	name, err := chooseContext(loaded, c.Context)
	if err != nil {
		return nil, "", err
	}
	chosen := loaded.Contexts[name]
	cluster := loaded.Clusters[chosen.Cluster]
	if cluster == nil {
		return nil, "", fmt.Errorf("the kubeconfig has no cluster %q, which context %q names", chosen.Cluster, name)
	}
	// client-go checks that the CA file exists, and reads credentials only for an https server.
	cluster.Server = withScheme(cmp.Or(c.Host, cluster.Server))
	if c.CACert != "" {
		cluster.CertificateAuthority = ""
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*loaded, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("context %q of the kubeconfig: %w", name, err)
	}
	if config.AuthProvider != nil {
		config.AuthConfigPersister = &tokenSaver{
			task: task, enabled: c.PersistConfig, user: chosen.AuthInfo, path: loaded.AuthInfos[chosen.AuthInfo].LocationOfOrigin,
		}
		concealTokens(task, config.AuthProvider.Config)
	}
	return config, chosen.Namespace, nil
}

// override lays the explicit options over what was loaded.
func (c Connection) override(config *rest.Config) error {
	config.Host = withScheme(cmp.Or(c.Host, config.Host))
	config.ServerName = cmp.Or(c.TLSServerName, config.ServerName)
	if c.APIKey != "" || c.Password != "" {
		config.BearerToken, config.BearerTokenFile = strings.TrimSpace(c.APIKey), ""
		config.Username, config.Password, config.ExecProvider, config.AuthProvider = "", "", nil, nil
	}
	if c.APIKey == "" {
		config.Username, config.Password = cmp.Or(c.Username, config.Username), cmp.Or(c.Password, config.Password)
	}
	if c.ClientCert != "" {
		// One PEM file may hold both.
		config.CertFile, config.CertData = c.ClientCert, nil
		if config.KeyFile == "" && config.KeyData == nil {
			config.KeyFile = c.ClientCert
		}
	}
	if c.ClientKey != "" {
		config.KeyFile, config.KeyData = c.ClientKey, nil
	}
	if c.CACert != "" {
		config.CAFile, config.CAData, config.Insecure = c.CACert, nil, false
	}
	if c.ValidateCerts != nil {
		config.Insecure = !*c.ValidateCerts
	}
	if config.Insecure {
		config.CAFile, config.CAData = "", nil
	}
	if c.ImpersonateUser != "" {
		config.Impersonate = rest.ImpersonationConfig{UserName: c.ImpersonateUser}
	}
	if len(c.ImpersonateGroups) > 0 {
		if config.Impersonate.UserName == "" {
			return errors.New("impersonate_groups needs impersonate_user")
		}
		config.Impersonate.Groups = c.ImpersonateGroups
	}
	return nil
}

func withScheme(server string) string {
	if server == "" || strings.Contains(server, "://") {
		return server
	}
	return "https://" + server
}
