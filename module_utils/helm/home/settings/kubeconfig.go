package settings

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"kubego/module_utils/program"
)

// RunForCluster runs a program that may use kubectl or helm, so that it reaches the task's cluster
// as the task's user, rather than the default ones.
func (s Settings) RunForCluster(ctx context.Context, call program.Call) (stdout []byte, stderr string, err error) {
	call.Env = append(program.Pairs(s.cluster.Variables), call.Env...)
	paths := filepath.SplitList(cmp.Or(s.Getenv("KUBECONFIG"), clientcmd.RecommendedHomeFile))
	if s.cluster.Kubeconfig != nil {
		path, err := writeTemporary(json.Marshal(s.cluster.Kubeconfig))
		defer os.Remove(path)
		if err != nil {
			return nil, "", err
		}
		paths = []string{path}
		call.Env = append(call.Env, "KUBECONFIG="+path)
	}
	if overrides := s.overrides(paths); overrides != nil {
		path, err := writeTemporary(clientcmd.Write(*overrides))
		defer os.Remove(path)
		if err != nil {
			return nil, "", err
		}
		call.Env = append(call.Env, "KUBECONFIG="+strings.Join(append([]string{path}, paths...), string(os.PathListSeparator)))
	}
	return call.Run(ctx)
}

// overrides returns a kubeconfig that, put before the paths, tells kubectl what the HELM_KUBE* variables tell helm.
// It is nil if they change nothing. An entry that they leave alone is not copied, so that a renewed token is saved in its own file.
func (s Settings) overrides(paths []string) *api.Config {
	loaded, err := (&clientcmd.ClientConfigLoadingRules{Precedence: paths}).Load()
	if err != nil {
		return nil // kubectl cannot read it either
	}
	const name = "kubego"
	overrides := api.NewConfig()
	overrides.CurrentContext = cmp.Or(s.Getenv("HELM_KUBECONTEXT"), loaded.CurrentContext, name)
	chosen := *cmp.Or(loaded.Contexts[overrides.CurrentContext], &api.Context{})

	storedCluster := cmp.Or(loaded.Clusters[chosen.Cluster], &api.Cluster{})
	cluster := *storedCluster
	cluster.Server = cmp.Or(s.Getenv("HELM_KUBEAPISERVER"), cluster.Server)
	cluster.TLSServerName = cmp.Or(s.Getenv("HELM_KUBETLS_SERVER_NAME"), cluster.TLSServerName)
	if insecure, _ := strconv.ParseBool(s.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY")); insecure {
		cluster.InsecureSkipTLSVerify, cluster.CertificateAuthority, cluster.CertificateAuthorityData = true, "", nil
	} else if file := s.Getenv("HELM_KUBECAFILE"); file != "" {
		file, _ = filepath.Abs(file) // kubectl would look beside the temporary file
		cluster.InsecureSkipTLSVerify, cluster.CertificateAuthority, cluster.CertificateAuthorityData = false, file, nil
	}
	if !reflect.DeepEqual(&cluster, storedCluster) {
		chosen.Cluster, overrides.Clusters[name], overrides.Contexts[overrides.CurrentContext] = name, &cluster, &chosen
	}

	storedUser := cmp.Or(loaded.AuthInfos[chosen.AuthInfo], &api.AuthInfo{})
	user := *storedUser
	if token := s.Getenv("HELM_KUBETOKEN"); token != "" {
		user.Token, user.TokenFile, user.Username, user.Password, user.Exec, user.AuthProvider = token, "", "", "", nil, nil
		// The server would try the certificate first.
		user.ClientCertificate, user.ClientCertificateData, user.ClientKey, user.ClientKeyData = "", nil, "", nil
	}
	user.Impersonate = cmp.Or(s.Getenv("HELM_KUBEASUSER"), user.Impersonate)
	if groups := s.Getenv("HELM_KUBEASGROUPS"); groups != "" {
		user.ImpersonateGroups = strings.Split(groups, ",")
	}
	if !reflect.DeepEqual(&user, storedUser) {
		chosen.AuthInfo, overrides.AuthInfos[name], overrides.Contexts[overrides.CurrentContext] = name, &user, &chosen
	}
	if len(overrides.Contexts) == 0 && overrides.CurrentContext == cmp.Or(loaded.CurrentContext, name) {
		return nil
	}
	return overrides
}

// writeTemporary takes the results of an encoder. It makes a file of mode 0600, whose path it returns also beside an error.
func writeTemporary(kubeconfig []byte, err error) (path string, _ error) {
	var file *os.File
	if err == nil {
		file, err = os.CreateTemp("", ".kubego-")
	}
	if err == nil {
		_, err = file.Write(kubeconfig)
		path, err = file.Name(), errors.Join(err, file.Close())
	}
	if err != nil {
		return path, fmt.Errorf("cannot write its kubeconfig: %w", err)
	}
	return path, nil
}
