package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/pkg/apis/clientauthentication"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubego/internal/helper"
	"kubego/module_utils/program"
)

// The two versions have the same fields.
var pluginAPIVersions = []string{"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"}

// launchVariables differ between a module, a lookup and a connection for no reason of the user's.
var launchVariables = []string{"_", "SHLVL", "PWD", "OLDPWD", "GOGC", "KUBEGO_BINARY", "SUDO_COMMAND"}

// plugin is a kubeconfig's exec credential plugin. client-go can run one too, but keeps the credential
// and its expiry to itself, so no other task could use it.
type plugin struct {
	call                    program.Call
	apiVersion, installHint string
	// server and from say which entry of which kubeconfig names the plugin. A plugin may read the current context itself.
	server string
	from   origin
}

// credential is what a plugin returns.
type credential = clientauthv1.ExecCredentialStatus

// newPlugin returns nil if there is no plugin, or a static credential turns it off.
func newPlugin(config *rest.Config, from origin) (*plugin, error) {
	provider := config.ExecProvider
	switch {
	case provider == nil:
		return nil, nil
	case config.AuthProvider != nil:
		return nil, errors.New("the kubeconfig's user has both exec and auth-provider; remove one")
	case !slices.Contains(pluginAPIVersions, provider.APIVersion):
		return nil, fmt.Errorf("exec plugin: invalid apiVersion %q; use %s", provider.APIVersion, strings.Join(pluginAPIVersions, " or "))
	case hasStaticCredential(config):
		return nil, nil
	case provider.InteractiveMode == clientcmdapi.AlwaysExecInteractiveMode:
		return nil, errors.New("exec plugin cannot support interactive mode: standard input is not a terminal; set its interactiveMode to IfAvailable")
	}
	info, err := pluginInfo(config)
	if err != nil {
		return nil, err
	}
	p := &plugin{
		call:       program.Call{Path: provider.Command, Args: provider.Args, MaxOutput: maxTokenBytes},
		apiVersion: provider.APIVersion, installHint: provider.InstallHint, server: config.Host, from: from,
	}
	for _, variable := range provider.Env {
		p.call.Env = append(p.call.Env, variable.Name+"="+variable.Value)
	}
	p.call.Env = append(p.call.Env, "KUBERNETES_EXEC_INFO="+string(info))
	return p, nil
}

func hasStaticCredential(config *rest.Config) bool {
	hasCert, hasKey := config.CertFile != "" || len(config.CertData) > 0, config.KeyFile != "" || len(config.KeyData) > 0
	return config.BearerToken != "" || config.BearerTokenFile != "" || config.Username != "" || hasCert && hasKey
}

// pluginInfo is what the protocol tells a plugin.
func pluginInfo(config *rest.Config) ([]byte, error) {
	var info clientauthv1.ExecCredential
	info.Kind, info.APIVersion = "ExecCredential", config.ExecProvider.APIVersion
	if config.ExecProvider.ProvideClusterInfo {
		cluster, err := rest.ConfigToExecCluster(config)
		if err != nil {
			return nil, err
		}
		if info.Spec.Cluster, err = versionedCluster(cluster); err != nil {
			return nil, err
		}
	}
	return json.Marshal(info)
}

func versionedCluster(cluster *clientauthentication.Cluster) (*clientauthv1.Cluster, error) {
	var versioned clientauthv1.Cluster
	return &versioned, clientauthv1.Convert_clientauthentication_Cluster_To_v1_Cluster(cluster, &versioned, nil)
}

// key is a digest of all that we can see to decide the plugin's answer: the server and context, its command,
// its whole environment, the working directory, and the state of the kubeconfig and of the files that its entry names.
func (p *plugin) key() string {
	environment := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(launchVariables, name)
	})
	slices.Sort(environment)
	folder, _ := os.Getwd()
	executable, _ := exec.LookPath(p.call.Path)
	var files []any
	named := slices.Concat([]string{executable}, p.from.paths, p.call.Args)
	for _, pair := range slices.Concat(p.call.Args, p.call.Env) {
		_, value, _ := strings.Cut(pair, "=")
		named = append(named, value)
	}
	for _, path := range named {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, info.Size(), info.ModTime().UnixNano())
		}
	}
	// JSON would turn all bytes that are not UTF-8 into the same character.
	return helper.Digest(fmt.Sprintf("%q", [][]string{{p.server, p.from.context, p.call.Path, folder}, p.call.Args, p.call.Env, environment}), files)
}

func (p *plugin) run(ctx context.Context) (credential, error) {
	output, _, err := p.call.Run(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		return credential{}, errors.New(strings.TrimSpace(fmt.Sprintf("exec: executable %s not found. %s", p.call.Path, p.installHint)))
	} else if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		printed := strings.TrimPrefix(err.Error(), failed.Error())
		return credential{}, fmt.Errorf("exec: executable %s failed with exit code %d%s", p.call.Path, failed.ExitCode(), printed)
	} else if err != nil && !errors.Is(err, program.ErrOutputOpen) { // a browser that the plugin opened may hold it
		return credential{}, fmt.Errorf("exec: executable %s: %w", p.call.Path, err)
	}
	return p.parse(output)
}

func (p *plugin) parse(output []byte) (credential, error) {
	var answer clientauthv1.ExecCredential
	// The decoder's error could quote the credential.
	if utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(output), len(output)).Decode(&answer) != nil || answer.Kind != "" && answer.Kind != "ExecCredential" {
		return credential{}, fmt.Errorf("decoding stdout: %s did not print an ExecCredential", p.call.Path)
	}
	switch status := answer.Status; {
	case answer.APIVersion != "" && answer.APIVersion != p.apiVersion:
		return credential{}, fmt.Errorf("exec plugin is configured to use API version %s, but %s returned %s", p.apiVersion, p.call.Path, answer.APIVersion)
	case status == nil || status.Token+status.ClientCertificateData+status.ClientKeyData == "":
		return credential{}, fmt.Errorf("exec plugin %s returned neither a token nor a certificate", p.call.Path)
	case (status.ClientCertificateData == "") != (status.ClientKeyData == ""):
		return credential{}, fmt.Errorf("exec plugin %s returned only one of a certificate and its key", p.call.Path)
	}
	return *answer.Status, nil
}
