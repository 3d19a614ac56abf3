package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// RunForCluster is Run for a program that may use kubectl, which knows nothing of Helm's variables
// and would reach the current context's cluster rather than the task's.
func (c Call) RunForCluster(ctx context.Context) (output []byte, complaint string, err error) {
	name, server := os.Getenv("HELM_KUBECONTEXT"), os.Getenv("HELM_KUBEAPISERVER")
	if name == "" && server == "" {
		return c.Run(ctx)
	}
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(cmp.Or(os.Getenv("KUBECONFIG"), clientcmd.RecommendedHomeFile))}
	file, err := os.CreateTemp("", ".kubego-")
	if err != nil {
		return nil, "", err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(file.Close(), clientcmd.WriteToFile(*signpost(rules, name, server), file.Name())); err != nil {
		return nil, "", fmt.Errorf("cannot write its kubeconfig: %w", err)
	}
	c.Env = append(slices.Clone(c.Env), "KUBECONFIG="+strings.Join(append([]string{file.Name()}, rules.Precedence...), string(filepath.ListSeparator)))
	return c.Run(ctx)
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
