package kube

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"kubego/module_utils/ansible"
)

const pluginV1 = "client.authentication.k8s.io/v1"

func shellPlugin(script string) *clientcmdapi.ExecConfig {
	return &clientcmdapi.ExecConfig{APIVersion: pluginV1, Command: "sh", Args: []string{"-c", script}}
}

func TestWhatAPluginMayPrint(t *testing.T) {
	const head = `{"apiVersion": "` + pluginV1 + `", "kind": "ExecCredential", `
	for output, failure := range map[string]string{
		head + `"status": {"token": "s3cret"}}`:                                           "",
		"apiVersion: " + pluginV1 + "\r\nkind: ExecCredential\r\nstatus: {token: s3cret}": "",
		head + `"spec": {"cluster": {"server": "a\/b"}}, "status": {"token": "s3cret"}}`:  "",
		`s3cret`:                     "did not print an ExecCredential",
		head + `"status": "s3cret"}`: "did not print an ExecCredential",
		head + `"status": {}}`:       "neither a token nor a certificate",
		head + `"status": {"clientKeyData": "s3cret"}}`:                                         "only one of a certificate and its key",
		`{"apiVersion": "client.authentication.k8s.io/v1beta1", "status": {"token": "s3cret"}}`: "configured to use API version",
	} {
		got, err := (&plugin{apiVersion: pluginV1}).parse([]byte(output))
		if failure == "" {
			require.NoError(t, err, output)
			assert.Equal(t, "s3cret", got.Token)
		} else {
			require.ErrorContains(t, err, failure, output)
			assert.NotContains(t, err.Error(), "s3cret")
		}
	}
}

// client-go is the reference for what a plugin is told.
func TestAPluginIsToldWhatClientGoTellsIt(t *testing.T) {
	for _, withCluster := range []bool{false, true} {
		seen := tempFile(t, "")
		config := &rest.Config{Host: "https://127.0.0.1:1", TLSClientConfig: rest.TLSClientConfig{ServerName: "name", Insecure: true}}
		config.ExecProvider = shellPlugin(`echo "$KUBERNETES_EXEC_INFO" >` + seen + `; exit 1`)
		config.ExecProvider.InteractiveMode, config.ExecProvider.ProvideClusterInfo = clientcmdapi.NeverExecInteractiveMode, withCluster
		transport, err := rest.TransportFor(config)
		require.NoError(t, err)
		_, err = transport.RoundTrip(httptest.NewRequest(http.MethodGet, config.Host, nil)) //nolint:bodyclose // the plugin fails
		require.ErrorContains(t, err, "exit code 1")
		want, err := os.ReadFile(seen)
		require.NoError(t, err)
		got, err := pluginInfo(config)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got))
	}
}

func TestWhatChangesAPluginsKey(t *testing.T) {
	key := func() string {
		p, err := newPlugin(&rest.Config{ExecProvider: shellPlugin("true")}, origin{})
		require.NoError(t, err)
		return p.key()
	}
	first := key()
	t.Setenv("SHLVL", "7")
	assert.Equal(t, first, key())
	t.Setenv("AWS_PROFILE", "other")
	second := key()
	assert.NotEqual(t, first, second)
	t.Chdir(t.TempDir())
	assert.NotEqual(t, second, key())
}

func TestWhatInAKubeconfigChangesAPluginsKey(t *testing.T) {
	kubeconfig, argument, flag, variable := tempFile(t, ""), tempFile(t, ""), tempFile(t, ""), tempFile(t, "")
	config, from := &rest.Config{ExecProvider: shellPlugin("true")}, origin{paths: []string{kubeconfig}}
	config.ExecProvider.Args = append(config.ExecProvider.Args, argument, "--file="+flag)
	config.ExecProvider.Env = []clientcmdapi.ExecEnvVar{{Name: "FILE", Value: variable}}
	edit := func(path string) func() {
		return func() { require.NoError(t, os.WriteFile(path, []byte("new"), 0o600)) }
	}
	keys := map[string]bool{}
	for i, change := range []func(){
		func() {}, func() { config.Host = "other" }, func() { from.context = "other" }, edit(kubeconfig), edit(argument), edit(flag), edit(variable),
	} {
		change()
		p, err := newPlugin(config, from)
		require.NoError(t, err)
		assert.NotContains(t, keys, p.key(), "change %d", i)
		keys[p.key()] = true
	}
}

func TestAPluginWhoseChildKeepsItsOutputOpen(t *testing.T) {
	p, err := newPlugin(&rest.Config{ExecProvider: shellPlugin(`echo '{"status": {"token": "a"}}'; sleep 2 &`)}, origin{})
	require.NoError(t, err)
	got, err := p.run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "a", got.Token)
}

func TestHowLongACredentialIsShared(t *testing.T) {
	now := time.Now()
	assert.Equal(t, now.Add(time.Minute), sharedUntil(credential{}, now))
	assert.True(t, sharedUntil(credential{ExpirationTimestamp: &metav1.Time{Time: now.Add(time.Hour)}}, now).Before(now.Add(time.Hour)))
}

func TestAPluginThatReturnsACertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.TLS.PeerCertificates[0].DNSNames[0])
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	answer := tempFile(t, "")
	issue := func(name string) {
		certificate, key, err := cert.GenerateSelfSignedCertKey(name, nil, nil)
		require.NoError(t, err)
		expired := metav1.NewTime(time.Now().Add(-time.Hour))
		data, _ := json.Marshal(map[string]any{"status": credential{ClientCertificateData: string(certificate), ClientKeyData: string(key), ExpirationTimestamp: &expired}})
		require.NoError(t, os.WriteFile(answer, data, 0o600))
	}
	kubeconfig := tempFile(t, fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}],
  users: [{name: u, user: {exec: {apiVersion: %s, interactiveMode: Never, command: cat, args: [%q]}}}]}`, server.URL, pluginV1, answer))
	client, err := Connect(ansible.NewTask(""), Connection{Kubeconfig: Kubeconfig{Paths: []string{kubeconfig}}})
	require.NoError(t, err)
	for _, name := range []string{"first", "renewed"} {
		issue(name)
		seen, err := client.Do(t.Context(), Request{Path: "/api"})
		require.NoError(t, err)
		assert.Equal(t, name, string(seen))
	}
}
