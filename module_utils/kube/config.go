package kube

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"kubego/module_utils/ansible"
)

const inClusterNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// origin is where credentials were found, and the namespace that goes with them.
type origin struct {
	namespace, context string
	paths              []string
	// user is the kubeconfig's, if one was read.
	user *clientcmdapi.AuthInfo
}

// loadConfig finds the cluster and credentials.
func (c Connection) loadConfig(task *ansible.Task) (config *rest.Config, from origin, err error) {
	selfContained := c.Host != "" && (c.APIKey != "" || c.Password != "" || c.ClientCert != "")
	if selfContained && !c.LikeKubectl {
		return &rest.Config{}, origin{}, nil
	}
	if c.Kubeconfig.Paths != nil || c.Kubeconfig.Content != nil || c.Context != "" {
		return c.fromKubeconfig(task)
	}
	if !c.LikeKubectl {
		if config, from, err := inCluster(); err == nil {
			return config, from, c.refuseTwoClusters(config)
		}
	}
	config, from, err = c.fromKubeconfig(task)
	if !errors.Is(err, errNoKubeconfig) {
		return config, from, err
	}
	if c.Host != "" {
		return &rest.Config{}, origin{}, nil
	}
	if config, from, err := inCluster(); err == nil {
		return config, from, nil
	}
	return nil, origin{}, fmt.Errorf("%w, and this is not a pod with a service account; set kubeconfig, or host and api_key", err)
}

func inCluster() (*rest.Config, origin, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, origin{}, err
	}
	namespace, _ := os.ReadFile(inClusterNamespaceFile)
	return config, origin{namespace: strings.TrimSpace(string(namespace))}, nil
}

// refuseTwoClusters fails a task that would act on the cluster of its own pod while kubectl and the Helm modules
// act on another, as in a runner that was given the kubeconfig of the cluster to deploy to.
func (c Connection) refuseTwoClusters(own *rest.Config) error {
	other, from, err := Connection{}.fromKubeconfig(ansible.NewTask(""))
	if c.Host != "" || err != nil || isSameCluster(own, other) {
		return nil //nolint:nilerr // a kubeconfig that is missing or unusable names no other cluster
	}
	return fmt.Errorf("this pod has a service account, and context %q of %s seems to lead to another cluster; set kubeconfig or context "+
		"to use that one, or KUBECONFIG=/dev/null in the environment to use the pod's own", from.context, strings.Join(from.paths, ", "))
}

// isSameCluster also goes by the certificate authority, since a cluster has other addresses from outside.
func isSameCluster(own, other *rest.Config) bool {
	server, err := parseServer(other.Host)
	if err == nil && (server.String() == own.Host || strings.HasPrefix(server.Hostname()+".", "kubernetes.default.")) {
		return true
	}
	trusted := authorities(own)
	return slices.ContainsFunc(authorities(other), func(authority *x509.Certificate) bool { return slices.ContainsFunc(trusted, authority.Equal) })
}

func authorities(config *rest.Config) []*x509.Certificate {
	data := config.CAData
	if data == nil {
		data, _ = os.ReadFile(config.CAFile)
	}
	certificates, _ := cert.ParseCertsPEM(data)
	return certificates
}

// emptyOption names kubeconfig or context if it was given as empty text, which is what a missing variable often becomes.
func (c Connection) emptyOption(task *ansible.Task) string {
	switch {
	case c.Context != "" || c.Host != "" || c.Cluster != "":
	case task.Given("context"):
		return "context"
	case c.Kubeconfig.empty:
		return "kubeconfig"
	}
	return ""
}

func (c Connection) fromKubeconfig(task *ansible.Task) (*rest.Config, origin, error) {
	loaded, err := c.Kubeconfig.load(task)
	if err != nil {
		return nil, origin{}, err
	}
	if len(loaded.Contexts) == 0 && c.Context == "" {
		return nil, origin{}, fmt.Errorf("%w that holds a context", errNoKubeconfig)
	}
	name, err := chooseContext(loaded, c.Context)
	if err != nil {
		return nil, origin{}, err
	}
	if option := c.emptyOption(task); option != "" && len(loaded.Clusters) > 1 {
		return nil, origin{}, fmt.Errorf("%s is empty, so the current context, %q, would choose among %d clusters; "+
			"if that is meant, leave the option out, as with `| default(omit, true)`", option, name, len(loaded.Clusters))
	}
	chosen := loaded.Contexts[name]
	chosen.Cluster, chosen.AuthInfo = cmp.Or(c.Cluster, chosen.Cluster), cmp.Or(c.User, chosen.AuthInfo)
	if c.User != "" && loaded.AuthInfos[c.User] == nil {
		return nil, origin{}, fmt.Errorf("the kubeconfig has no user %q", c.User)
	}
	cluster := loaded.Clusters[chosen.Cluster]
	if cluster == nil {
		return nil, origin{}, fmt.Errorf("the kubeconfig has no cluster %q, which context %q names", chosen.Cluster, name)
	}
	// client-go checks that the CA file exists, and reads credentials only for an https server.
	cluster.Server = withScheme(cmp.Or(c.Host, cluster.Server))
	if c.CACert != "" {
		cluster.CertificateAuthority = ""
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*loaded, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, origin{}, fmt.Errorf("context %q of the kubeconfig: %w", name, err)
	}
	user := loaded.AuthInfos[chosen.AuthInfo]
	if user != nil && user.AuthProvider != nil {
		config.AuthConfigPersister = &tokenSaver{task: task, enabled: c.PersistConfig, user: chosen.AuthInfo, path: user.LocationOfOrigin}
		concealTokens(task, user.AuthProvider.Config)
	}
	return config, origin{chosen.Namespace, name, c.Kubeconfig.files(), user}, nil
}

// override lays the explicit options over what was loaded.
func (c Connection) override(config *rest.Config) error {
	config.Host = withScheme(cmp.Or(c.Host, config.Host))
	config.ServerName = cmp.Or(c.TLSServerName, config.ServerName)
	if c.APIKey != "" || c.Password != "" {
		config.BearerToken, config.BearerTokenFile = strings.TrimSpace(c.APIKey), ""
		config.Username, config.Password, config.ExecProvider, config.AuthProvider = "", "", nil, nil
		// The server tries a client certificate first, and would take the request for that user's.
		if c.ClientCert == "" {
			config.CertFile, config.CertData, config.KeyFile, config.KeyData = "", nil, "", nil
		}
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
	config.Impersonate.UID = cmp.Or(c.ImpersonateUID, config.Impersonate.UID)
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
