package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// dictionary is as much the process's as the variables beside it are.
var dictionary map[string]any

// UseKubeconfig gives later programs a kubeconfig's content, unless it is nil, in place of KUBECONFIG.
func UseKubeconfig(content map[string]any) { dictionary = content }

// RunForCluster is Run for a program that may use kubectl, which knows nothing of Helm's variables
// and would reach the current context's cluster rather than the task's.
func (c Call) RunForCluster(ctx context.Context) (output []byte, complaint string, err error) {
	name, server := os.Getenv("HELM_KUBECONTEXT"), os.Getenv("HELM_KUBEAPISERVER")
	if name == "" && server == "" && dictionary == nil {
		return c.Run(ctx)
	}
	folder, err := os.MkdirTemp("", ".kubego-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(folder)
	paths, err := writeKubeconfigs(folder, name, server)
	if err != nil {
		return nil, "", fmt.Errorf("cannot write its kubeconfig: %w", err)
	}
	c.Env = append(slices.Clone(c.Env), "KUBECONFIG="+strings.Join(paths, string(filepath.ListSeparator)))
	return c.Run(ctx)
}

func writeKubeconfigs(folder, name, server string) (paths []string, err error) {
	paths = filepath.SplitList(cmp.Or(os.Getenv("KUBECONFIG"), clientcmd.RecommendedHomeFile))
	if dictionary != nil {
		paths = []string{filepath.Join(folder, "given")}
		data, err := json.Marshal(dictionary)
		if err = errors.Join(err, os.WriteFile(paths[0], data, 0o600)); err != nil || name == "" && server == "" {
			return paths, err
		}
	}
	first := filepath.Join(folder, "signpost")
	err = clientcmd.WriteToFile(*signpost(&clientcmd.ClientConfigLoadingRules{Precedence: paths}, name, server), first)
	return append([]string{first}, paths...), err
}

// signpost is a kubeconfig that goes before the user's own. It chooses the context and the server, and holds no user.
func signpost(rules *clientcmd.ClientConfigLoadingRules, name, server string) *clientcmdapi.Config {
	first := clientcmdapi.NewConfig()
	own, err := rules.Load()
	if err != nil {
		own = clientcmdapi.NewConfig() // the program will complain of it, if it has any use for it
	}
	if first.CurrentContext = cmp.Or(name, own.CurrentContext); server == "" {
		return first
	}
	chosen := own.Contexts[first.CurrentContext]
	if chosen == nil {
		chosen = &clientcmdapi.Context{Cluster: "kubego"}
		first.CurrentContext = cmp.Or(name, "kubego")
		first.Contexts[first.CurrentContext] = chosen
	}
	cluster := cmp.Or(own.Clusters[chosen.Cluster], clientcmdapi.NewCluster())
	if cluster.Server = server; !strings.Contains(server, "://") {
		cluster.Server = "https://" + server
	}
	first.Clusters[chosen.Cluster] = cluster
	return first
}
