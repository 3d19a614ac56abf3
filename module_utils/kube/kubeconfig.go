package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"kubego/module_utils/ansible"
	"kubego/module_utils/manifest"
)

// MaxKubeconfigBytes bounds one kubeconfig file.
const MaxKubeconfigBytes = 16 << 20

var errNoKubeconfig = errors.New("no kubeconfig found")

// files returns the paths to read, which are none for a dictionary.
func (k Kubeconfig) files() []string {
	if k.Paths != nil || k.Content != nil {
		return k.Paths
	}
	if paths := os.Getenv(clientcmd.RecommendedConfigPathEnvVar); paths != "" {
		return filepath.SplitList(paths)
	}
	return []string{ansible.ExpandPath("~/.kube/config")}
}

// load merges files as kubectl does: the first to define a name, or the current context, wins.
// client-go's own loader cannot be given a vaulted file's content.
func (k Kubeconfig) load(task *ansible.Task) (*clientcmdapi.Config, error) {
	if k.Content != nil {
		data, err := json.Marshal(k.Content)
		if err != nil {
			return nil, err
		}
		return parseKubeconfig("the kubeconfig dictionary", data)
	}
	paths := k.files()
	merged := clientcmdapi.NewConfig()
	var missing []string
	for _, path := range slices.Backward(paths) {
		config, err := readKubeconfig(task, path)
		if errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, path)
			// The file that the task names first was to choose the cluster, so a later one must not.
			if k.Paths != nil {
				merged.CurrentContext = ""
			}
			continue
		} else if err != nil {
			return nil, err
		}
		maps.Copy(merged.Clusters, config.Clusters)
		maps.Copy(merged.AuthInfos, config.AuthInfos)
		maps.Copy(merged.Contexts, config.Contexts)
		merged.CurrentContext = cmp.Or(config.CurrentContext, merged.CurrentContext)
	}
	if len(missing) == len(paths) {
		return nil, fmt.Errorf("%w at %s", errNoKubeconfig, strings.Join(paths, ", "))
	}
	if missing != nil && k.Paths != nil {
		task.Warn("Part of kubeconfig was not found, and no file after it sets the current context: %s", strings.Join(missing, ", "))
	}
	return merged, clientcmd.ResolveLocalPaths(merged)
}

func readKubeconfig(task *ansible.Task, path string) (*clientcmdapi.Config, error) {
	data, err := task.ReadFile(path, MaxKubeconfigBytes)
	if err != nil {
		return nil, err
	}
	config, err := parseKubeconfig(path, data)
	if err != nil {
		return nil, err
	}
	for _, cluster := range config.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range config.AuthInfos {
		user.LocationOfOrigin = path
	}
	return config, nil
}

// The decoder's errors quote the entries that it could not convert, credentials included.
var quotedEntries = regexp.MustCompile(`(?s)( in list: | in '|, key: |: \[?\{|: map\[).*`)

func parseKubeconfig(name string, data []byte) (*clientcmdapi.Config, error) {
	// client-go would read only the first document, even an empty one, and has no limit on aliases.
	documents, err := manifest.Dictionaries(name, data)
	if err != nil {
		return nil, fmt.Errorf("not a valid kubeconfig: %w", err)
	}
	if len(documents) == 0 {
		return clientcmdapi.NewConfig(), nil
	}
	if len(documents) > 1 {
		return nil, fmt.Errorf("%s holds %d documents, and a kubeconfig is one; to merge several, list their files", name, len(documents))
	}
	if data, err = json.Marshal(documents[0]); err != nil {
		return nil, err
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid kubeconfig: %s", name, quotedEntries.ReplaceAllString(err.Error(), ""))
	}
	return config, nil
}

// chooseContext returns the context's name, or says which ones there are.
func chooseContext(config *clientcmdapi.Config, wanted string) (string, error) {
	name := cmp.Or(wanted, config.CurrentContext)
	if config.Contexts[name] != nil {
		return name, nil
	}
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(config.Contexts)), ", "), "none")
	if name == "" {
		return "", fmt.Errorf("the kubeconfig has no current-context; set the context option (contexts: %s)", known)
	}
	return "", fmt.Errorf("the kubeconfig has no context %q (contexts: %s)", name, known)
}

// CheckKubeconfig says why kubectl would refuse a kubeconfig's text, without quoting its credentials.
func CheckKubeconfig(name string, data []byte) error {
	_, err := parseKubeconfig(name, data)
	return err
}
