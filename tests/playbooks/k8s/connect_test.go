package k8s_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/tests/harness"
)

// whoAmI gives a task that asks the server who the given options make it.
func whoAmI(name, options, keywords string) string {
	return fmt.Sprintf("- {name: %q, kubego.core.k8s: {api_version: authentication.k8s.io/v1, kind: SelfSubjectReview, %s}, %s}\n", name, options, keywords)
}

const userName = "result.status.userInfo.username"

// withUser gives the text of a kubeconfig that has another user.
func withUser(t *testing.T, kubeconfig, user string) string {
	var config, parsed map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(kubeconfig), &config))
	require.NoError(t, yaml.Unmarshal([]byte(user), &parsed))
	config["users"] = []any{map[string]any{"name": "test", "user": parsed}}
	text, err := yaml.Marshal(config)
	require.NoError(t, err)
	return string(text)
}

func TestWaysToGiveCredentials(t *testing.T) {
	h := harness.New(t)
	account := h.ServiceAccount("[]")
	h.Vars["server"], h.Vars["token"] = h.Admin.Server, account.Token
	h.WriteFile("ca.crt", h.Admin.CA)
	h.WriteFile("me.crt", h.Admin.Cert)
	h.WriteFile("me.key", h.Admin.Key)
	var dictionary map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(account.Kubeconfig()), &dictionary))
	h.Vars["dictionary"] = dictionary
	h.WriteFile("files/account", "\ufeff# saved on Windows\r\n"+strings.ReplaceAll(account.Kubeconfig(), "\n", "\r\n"))
	h.WriteFile("files/contexts", fmt.Sprintf("{current-context: mine, contexts: [{name: mine, context: {cluster: test, user: test, namespace: %s}}]}", h.Namespace))
	h.WriteFile("files/relative", fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: %q, certificate-authority: ../ca.crt}}], users: [{name: u, user: {client-certificate: ../me.crt, client-key: ../me.key}}]}`, h.Admin.Server))
	res := h.Play(whoAmI("default", "", "") +
		whoAmI("token", `host: "{{ server }}/", api_key: "{{ token }}\n", ca_cert: ca.crt`, "") +
		whoAmI("token over address", `host: "{{ server | replace('//', '//me:other@') }}", api_key: "{{ token }}", ca_cert: ca.crt`, "") +
		whoAmI("token over certificate", `api_key: "{{ token }}"`, "") +
		whoAmI("certificate", `host: "{{ server }}", cert_file: me.crt, key_file: me.key, ssl_ca_cert: ca.crt, tls_server_name: localhost`, "environment: {KUBECONFIG: /nonexistent}") +
		whoAmI("variables", "", `environment: {K8S_AUTH_HOST: "{{ server }}", K8S_AUTH_API_KEY: "{{ token }}", K8S_AUTH_VERIFY_SSL: "no"}`) +
		whoAmI("dictionary", `kubeconfig: "{{ dictionary }}"`, "") +
		whoAmI("list", "kubeconfig: [contexts, account]", "") +
		whoAmI("joined", `kubeconfig: "contexts:account", context: test`, "") +
		whoAmI("relative", "kubeconfig: relative", "") +
		whoAmI("impersonated", "impersonate_user: alice", `environment: {K8S_AUTH_IMPERSONATE_GROUPS: "one,two"}`) +
		fmt.Sprintf("- {name: namespace of the context, kubego.core.k8s: {kubeconfig: [contexts, %q], kind: ConfigMap, name: app}}\n", h.Kubeconfig))

	admin := res.Task("default").Text(userName)
	for _, name := range []string{"certificate", "relative"} {
		assert.Equal(t, admin, res.Task(name).Text(userName), name)
	}
	for _, name := range []string{"token", "token over address", "token over certificate", "variables", "dictionary", "list", "joined"} {
		assert.Contains(t, res.Task(name).Text(userName), "system:serviceaccount:"+h.Namespace, name)
	}
	assert.Equal(t, "alice", res.Task("impersonated").Text(userName))
	assert.Subset(t, res.Task("impersonated").Strings("result.status.userInfo.groups"), []string{"one", "two"})
	assert.Equal(t, "test", res.Task("dictionary").Get("invocation.module_args.kubeconfig.current-context"))
	assert.NotNil(t, h.Get("configmap", "app"))
	for _, task := range res.Tasks {
		assert.NotContains(t, task.JSON(), account.Token, task.Name)
	}
}

func TestUnusableConnectionOptions(t *testing.T) {
	h := harness.New(t)
	account := h.ServiceAccount("[]")
	var dictionary map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(account.Kubeconfig()), &dictionary))
	h.Vars["server"], h.Vars["token"], h.Vars["dictionary"] = h.Admin.Server, account.Token, dictionary
	h.WriteFile("twice", "{users: [{name: a, user: {token: twice-marker}}, {name: a, user: {token: twice-marker}}]}")
	h.Vars["two"] = h.Kubeconfig + ":" + h.WriteFile("second", "{clusters: [{name: second, cluster: {server: "+h.Admin.Server+"}}]}")
	res := h.Play(whoAmI("empty, with one cluster", "kubeconfig: '', context: ''", "") +
		whoAmI("empty, with a context", "kubeconfig: '', context: test", `environment: {KUBECONFIG: "{{ two }}"}`) +
		whoAmI("last file missing", `kubeconfig: "{{ two }}:nowhere"`, "") +
		whoAmI("fails: first file missing", `kubeconfig: "nowhere:{{ two }}"`, "") +
		whoAmI("fails: empty kubeconfig", "kubeconfig: ''", `environment: {KUBECONFIG: "{{ two }}"}`) +
		whoAmI("fails: empty context", `kubeconfig: "{{ two }}", context: ''`, "") +
		whoAmI("fails: untrusted", `host: "{{ server }}", api_key: "{{ token }}"`, "") +
		whoAmI("fails: wrong name", "tls_server_name: other.example.com", "") +
		whoAmI("fails: wrong token", `host: "{{ server }}", api_key: "{{ token[::-1] }}", validate_certs: false`, "") +
		whoAmI("fails: context", "context: prod", "") +
		whoAmI("fails: missing", "kubeconfig: nowhere", "") +
		whoAmI("fails: nothing", "", "environment: {KUBECONFIG: ''}") +
		whoAmI("fails: text", `kubeconfig: "{{ dictionary | to_yaml }}"`, "") +
		whoAmI("fails: invalid", "kubeconfig: twice", "") +
		whoAmI("fails: groups", "impersonate_groups: [one]", ""))
	for name, want := range map[string]string{
		"untrusted": "certificate verify failed", "wrong name": "certificate verify failed", "wrong token": "401 Unauthorized",
		"context": `no context "prod" (contexts: test)`, "missing": "no kubeconfig found at nowhere", "nothing": ".kube/config",
		"text": "from_yaml", "invalid": "duplicate name", "groups": "needs impersonate_user",
		"first file missing": "no current-context; set the context option",
		"empty kubeconfig":   "kubeconfig is empty", "empty context": `context is empty, so the current context, "test", would choose among 2 clusters`,
	} {
		assert.Contains(t, res.Task(name).Msg(), want)
	}
	for _, task := range res.Tasks {
		assert.NotContains(t, task.JSON(), account.Token, task.Name)
		assert.NotContains(t, task.JSON(), "twice-marker", task.Name)
	}
}

func TestBasicAuthentication(t *testing.T) {
	h := harness.New(t)
	kubeconfig := h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "basic-marker" {
			harness.Answer(w, http.StatusUnauthorized)
			return
		}
		pass.ServeHTTP(w, r)
	})
	result := h.Module("k8s_info", map[string]any{"kubeconfig": kubeconfig, "username": "me", "password": "basic-marker", "kind": "ns", "name": h.Namespace})
	assert.Len(t, result.List("resources"), 1)
	assert.NotContains(t, result.JSON(), "basic-marker")
}

func TestExecCredentialPlugin(t *testing.T) {
	h := harness.New(t)
	read := func(script string) *harness.Result {
		plugin := h.WriteFile("plugin", "#!/bin/sh\n"+script)
		kubeconfig := withUser(t, h.Admin.Kubeconfig(), fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: IfAvailable, command: %q}", plugin))
		return h.Module("k8s_info", map[string]any{"kubeconfig": h.WriteFile("config", kubeconfig), "kind": "ConfigMap", "namespace": h.Namespace})
	}
	token := h.ServiceAccount(`[{apiGroups: [""], resources: [configmaps], verbs: [list]}]`).Token
	assert.Equal(t, true, read(`echo chatter >&2; echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "`+token+`"}}'`).Get("api_found"))
	assert.Regexp(t, "exit code 3.*please log in again", read("echo please log in again >&2; exit 3").Msg())
}

func TestOIDCRefresh(t *testing.T) {
	h := harness.New(t)
	jwt := func(expiry time.Time) string {
		return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, expiry.Unix())) + ".c2ln"
	}
	fresh := jwt(time.Now().Add(time.Hour))
	var refreshes atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path != "/token" {
			fmt.Fprintf(w, `{"token_endpoint": "http://%s/token"}`, r.Host)
		} else if r.FormValue("refresh_token") == "first-refresh" {
			refreshes.Add(1)
			fmt.Fprintf(w, `{"access_token": "unused", "id_token": %q, "refresh_token": "second-refresh"}`, fresh)
		}
	}))
	defer issuer.Close()
	proxied := h.ReadFile(h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Header.Get("Authorization") != "Bearer "+fresh {
			harness.Answer(w, http.StatusUnauthorized)
			return
		}
		pass.ServeHTTP(w, r)
	}))
	stale := withUser(t, proxied, fmt.Sprintf("auth-provider: {name: oidc, config: {idp-issuer-url: %q, client-id: me, id-token: %s, refresh-token: first-refresh}}", issuer.URL, jwt(time.Unix(1, 0))))
	path := h.WriteFile("config", stale)
	require.NoError(t, os.Chmod(path, 0o600))
	read := func(persist, checkMode bool) *harness.Result {
		result := h.Module("k8s_info", map[string]any{"kubeconfig": path, "persist_config": persist, "_ansible_check_mode": checkMode, "kind": "ns", "name": h.Namespace})
		require.Len(t, result.List("resources"), 1, result.Msg())
		return result
	}
	read(false, false)
	assert.Contains(t, warnings(read(true, true)), "were not saved")
	assert.Equal(t, stale, h.ReadFile(path))
	read(true, false)
	assert.Contains(t, h.ReadFile(path), "second-refresh")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	read(false, false)
	assert.EqualValues(t, 3, refreshes.Load())
}

func TestInCluster(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "rolebinding", "edit", "--clusterrole=edit", "--serviceaccount="+h.Namespace+":default")
	printed := h.RunInPod(`export KUBECONFIG=/home/.kube/config
		echo '{"kind": "ConfigMap", "name": "inside", "namespace": null}' | /modules/k8s - && echo '{"kind": "Node"}' | /modules/k8s_info -`)
	assert.NotNil(t, h.Get("configmap", "inside"), "it writes in the pod's own namespace")
	assert.Contains(t, printed, `system:serviceaccount:`+h.Namespace+`:default\" cannot list`, "the pod's account comes before KUBECONFIG")
}

func TestAPodWithAnotherClustersKubeconfigMustChoose(t *testing.T) {
	h := harness.New(t)
	// The other cluster is never contacted.
	results := strings.Split(strings.TrimSpace(h.RunInPod(`echo '{current-context: prod, contexts: [{name: prod, context: {cluster: prod}}],
  clusters: [{name: prod, cluster: {server: "https://prod.invalid"}}]}' >/prod
for file in /prod /dev/null; do echo '{"kind": "Node"}' | KUBECONFIG=$file /modules/k8s_info -; done; true`)), "\n")
	require.Len(t, results, 2)
	assert.Contains(t, h.ParseJSON(results[0]).Text("msg"), `context "prod" of /prod seems to lead to another cluster`)
	assert.Contains(t, h.ParseJSON(results[1]).Text("msg"), "system:serviceaccount:"+h.Namespace+":default")
}
