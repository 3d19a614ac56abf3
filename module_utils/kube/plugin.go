package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/pkg/apis/clientauthentication"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubego/internal/helper"
	"kubego/module_utils/program"
)

// pluginTimeout leaves a person time to log in.
const pluginTimeout = 5 * time.Minute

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
	// announce shows the user what the plugin asks for.
	announce func(text string)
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
		call:       program.Call{Path: provider.Command, Args: provider.Args, MaxOutput: maxTokenBytes, Timeout: pluginTimeout},
		apiVersion: provider.APIVersion, installHint: provider.InstallHint, server: config.Host, from: from, announce: func(string) {},
	}
	for _, variable := range provider.Env {
		p.call.Env = append(p.call.Env, variable.Name+"="+variable.Value)
	}
	p.call.Dir = p.chooseFolder()
	p.call.Env = append(p.call.Env, "KUBERNETES_EXEC_INFO="+string(info))
	return p, nil
}

// chooseFolder returns the kubeconfig's folder if the entry names a file that exists only there, which is where kubernetes.core
// runs a plugin. Otherwise it runs in the working directory, as under kubectl. The words stay as they are: one may only look like a path.
func (p *plugin) chooseFolder() string {
	if p.from.user == nil || p.from.user.LocationOfOrigin == "" {
		return ""
	}
	folder, _ := filepath.Abs(filepath.Dir(p.from.user.LocationOfOrigin))
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	onlyHere := func(word string) bool {
		return !filepath.IsAbs(word) && isRegular(word) && !exists(filepath.Join(folder, word))
	}
	onlyThere := func(word string) bool {
		return word != "" && !filepath.IsAbs(word) && !exists(word) && exists(filepath.Join(folder, word))
	}
	if words := p.possiblePaths(); slices.ContainsFunc(words, onlyThere) && !slices.ContainsFunc(slices.Concat(words, valuesOf(os.Environ())), onlyHere) {
		return folder
	}
	return ""
}

// possiblePaths lists the words of the plugin's entry that may name a file.
func (p *plugin) possiblePaths() []string {
	return slices.Concat(p.call.Args, valuesOf(p.call.Args), valuesOf(p.call.Env))
}

// valuesOf returns what follows the "=" of each pair.
func valuesOf(pairs []string) (values []string) {
	for _, pair := range pairs {
		if _, value, found := strings.Cut(pair, "="); found {
			values = append(values, value)
		}
	}
	return values
}

// resolve returns the file that a path means to the plugin.
func (p *plugin) resolve(path string) string {
	if filepath.IsAbs(path) || path == "" {
		return path
	}
	return filepath.Join(p.call.Dir, path)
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

// key is a digest of what decides the plugin's answer, beside its login: the server and context, its command,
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
	named := slices.Concat([]string{executable}, p.from.paths)
	for _, word := range p.possiblePaths() {
		named = append(named, p.resolve(word))
	}
	for _, path := range named {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, info.Size(), info.ModTime().UnixNano())
		}
	}
	// JSON would turn all bytes that are not UTF-8 into the same character.
	return helper.Digest(fmt.Sprintf("%q", [][]string{{p.server, p.from.context, p.call.Path, folder, p.call.Dir}, p.call.Args, p.call.Env, environment}), files)
}

// pluginError is a failure to get a credential, which is no fault of the API server. No request was sent.
type pluginError string

func (e pluginError) Error() string { return string(e) }

func (p *plugin) failure(format string, args ...any) error {
	return pluginError(fmt.Sprintf("the kubeconfig's credential plugin %s %s", p.call.Path, strings.TrimSpace(fmt.Sprintf(format, args...))))
}

func (p *plugin) run(ctx context.Context) (credential, error) {
	asked := &prompt{show: func(text string) { p.announce(filepath.Base(p.call.Path) + ": " + strings.TrimSpace(text)) }}
	defer asked.discard()
	call := p.call
	call.Stdout, call.Stderr = answerOf{asked}, asked
	output, _, err := call.Run(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		return credential{}, p.failure("was not found. %s", p.installHint)
	} else if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return credential{}, p.failure("failed with exit code %d%s", failed.ExitCode(), strings.TrimPrefix(err.Error(), failed.Error()))
	} else if err != nil && !errors.Is(err, program.ErrOutputOpen) { // a browser that the plugin opened may hold it
		return credential{}, p.failure("gave no credential: %v", err)
	}
	return p.parse(output)
}

func (p *plugin) parse(output []byte) (credential, error) {
	var answer clientauthv1.ExecCredential
	// The decoder's error could quote the credential.
	if utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(output), len(output)).Decode(&answer) != nil || answer.Kind != "" && answer.Kind != "ExecCredential" {
		return credential{}, p.failure("did not print an ExecCredential")
	}
	switch status := answer.Status; {
	case answer.APIVersion != "" && answer.APIVersion != p.apiVersion:
		return credential{}, p.failure("is configured to use API version %s, but returned %s", p.apiVersion, answer.APIVersion)
	case status == nil || status.Token+status.ClientCertificateData+status.ClientKeyData == "":
		return credential{}, p.failure("returned neither a token nor a certificate")
	case (status.ClientCertificateData == "") != (status.ClientKeyData == ""):
		return credential{}, p.failure("returned only one of a certificate and its key")
	}
	return *answer.Status, nil
}
