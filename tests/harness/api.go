package harness

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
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
	h.t.Cleanup(func() { h.cleanUp(access.AuditLog != "") })
	// Pods are refused until this exists, and its controller may lag.
	require.NoError(h.t, h.api.write(http.MethodPost, namespace+"/serviceaccounts", `{"metadata": {"name": "default"}}`))
}

// cleanUp deletes the test's namespace. That costs the cluster well over a hundred requests, so on
// one that is thrown away anyway it only deletes what runs pods.
func (h *H) cleanUp(throwaway bool) {
	namespace := "/namespaces/" + h.Namespace
	if !throwaway {
		assert.NoError(h.t, h.api.write(http.MethodDelete, "/api/v1"+namespace, "{}"))
		return
	}
	for _, workloads := range []string{
		"/apis/apps/v1/deployments", "/apis/apps/v1/statefulsets", "/apis/apps/v1/daemonsets", "/apis/apps/v1/replicasets",
		"/apis/batch/v1/cronjobs", "/apis/batch/v1/jobs", "/api/v1/replicationcontrollers", "/api/v1/pods",
	} {
		const options = `{"kind": "DeleteOptions", "apiVersion": "v1", "propagationPolicy": "Background", "gracePeriodSeconds": 1}`
		// A test's own policy may refuse, which leaves nothing that another test would meet.
		_ = h.api.write(http.MethodDelete, path.Dir(workloads)+namespace+"/"+path.Base(workloads), options)
	}
}

// read gives nil for a 404.
func (h *H) read(path, accept string) Object {
	h.t.Helper()
	require.NotNil(h.t, h.api, "an Offline test has no cluster")
	code, answer, err := h.api.send(http.MethodGet, path, "", accept)
	require.NoError(h.t, err)
	if code == http.StatusNotFound {
		return nil
	}
	require.Equal(h.t, http.StatusOK, code, "GET %s: %s", path, answer)
	return h.ParseJSON(answer)
}

// write takes "already there" and "already gone" for success.
func (a *api) write(method, path, body string) error {
	code, answer, err := a.send(method, path, body, "application/json")
	gone := code == http.StatusNotFound && method == http.MethodDelete
	if code >= http.StatusBadRequest && code != http.StatusConflict && !gone {
		return fmt.Errorf("%s %s: %s", method, path, answer)
	}
	return err
}

func (a *api) send(method, path, body, accept string) (code int, answer string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, a.config.Host+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}}
	response, err := a.client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}
