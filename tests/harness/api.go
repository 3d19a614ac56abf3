package harness

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kubego/tests/cluster"
)

// api is the harness's own way to the cluster, apart from the test's identity.
type api struct {
	kubeconfig string
	config     *rest.Config
	client     *http.Client
}

// join gives the test its identity and its namespace on a cluster.
func (h *H) join(access cluster.Access) {
	h.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", access.Kubeconfig)
	require.NoError(h.t, err)
	require.NoError(h.t, rest.LoadTLSFiles(config))
	client, err := rest.HTTPClientFor(config)
	require.NoError(h.t, err)
	h.api = &api{access.Kubeconfig, config, client}
	h.Token = access.Token
	h.Admin = cluster.Credentials{
		Server:  config.Host,
		CA:      string(config.CAData),
		KeyPair: cluster.KeyPair{Cert: string(config.CertData), Key: string(config.KeyData)},
		Token:   config.BearerToken,
	}
	if access.AuditLog != "" && access.CAKey != "" {
		h.Admin.KeyPair, err = cluster.KeyPair{Cert: h.Admin.CA, Key: h.ReadFile(access.CAKey)}.Issue(h.Namespace, "system:masters")
		require.NoError(h.t, err)
		h.Kubeconfig = h.scratchFile(h.Admin.Kubeconfig())
		log, err := os.Stat(access.AuditLog)
		require.NoError(h.t, err)
		h.audit = &auditLog{path: access.AuditLog, start: log.Size(), user: h.Namespace, positions: map[string]int{}}
	} else {
		h.Kubeconfig = h.scratchFile(h.Kubectl("config", "view", "--raw", "--flatten", "--minify"))
	}
	h.Env["KUBECONFIG"] = h.Kubeconfig

	namespace := "/api/v1/namespaces/" + h.Namespace
	require.NoError(h.t, h.api.write(http.MethodPost, "/api/v1/namespaces", fmt.Sprintf(`{"metadata": {"name": %q}}`, h.Namespace)))
	h.t.Cleanup(func() { assert.NoError(h.t, h.api.write(http.MethodDelete, namespace, "{}")) })
	// Pods are refused until this exists, and its controller may lag.
	require.NoError(h.t, h.api.write(http.MethodPost, namespace+"/serviceaccounts", `{"metadata": {"name": "default"}}`))
}

// write takes "already there" and "already gone" for success.
func (a *api) write(method, path, body string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, a.config.Host+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	code := response.StatusCode
	gone := code == http.StatusNotFound && method == http.MethodDelete
	if code >= http.StatusBadRequest && code != http.StatusConflict && !gone {
		return fmt.Errorf("%s %s: %s", method, path, answer)
	}
	return err
}
