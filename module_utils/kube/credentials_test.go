package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
)

// gate is a server, or a proxy that answers for one. It accepts one Authorization header, and notes each.
type gate struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newGate(t *testing.T, accepted string) *gate {
	g := &gate{}
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.seen = append(g.seen, r.Header.Get("Authorization"))
		if r.Header.Get("Authorization") != accepted {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(g.Close)
	return g
}

func (g *gate) headers() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.seen
}

func connectAs(t *testing.T, server, user string, access Access) *Client {
	var content map[string]any
	require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil, `{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
		clusters: [{name: c, cluster: {server: %q}}], users: [{name: u, user: {%s}}]}`, server, user), &content))
	client, err := Connect(ansible.NewTask(""), Connection{Kubeconfig: Kubeconfig{Content: content}, Access: access})
	require.NoError(t, err)
	return client
}

func tempFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// countingPlugin gives a user whose credential plugin prints token-1, then token-2, and so on.
func countingPlugin(t *testing.T) string {
	script := tempFile(t, `echo >> "$0.runs"; printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "token-%d"}}' $(wc -l < "$0.runs")`)
	return fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: sh, args: [%q]}", script)
}

func TestKubeconfigCredentialsOverPlainHTTP(t *testing.T) {
	// An OIDC token that expires in the year 2286.
	const idToken = "e30.eyJleHAiOjk5OTk5OTk5OTl9.c2ln"
	for name, c := range map[string]struct{ user, header, option string }{
		"token":     {"token: made-up", "Bearer made-up", "api_key"},
		"tokenFile": {"tokenFile: " + tempFile(t, "made-up\n"), "Bearer made-up", "api_key"},
		"password":  {"username: a, password: b", "Basic YTpi", "username and password"},
		"plugin":    {`exec: {apiVersion: ` + pluginV1 + `, interactiveMode: Never, command: echo, args: ['{"status": {"token": "made-up"}}']}`, "Bearer made-up", "api_key"},
		"OIDC":      {"auth-provider: {name: oidc, config: {idp-issuer-url: unused, client-id: me, id-token: " + idToken + "}}", "Bearer " + idToken, "api_key"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t, c.header)
			read := func(server string, access Access) error {
				_, err := connectAs(t, server, c.user, access).Do(t.Context(), Request{Path: "/api"})
				return err
			}
			assert.NoError(t, read(g.URL, Access{}))
			assert.NoError(t, read(strings.Replace(g.URL, "127.0.0.1", "localhost", 1), Access{Proxy: g.URL, NoProxy: "localhost"}))
			assert.Regexp(t, "was not sent.*not on loopback.*give it in "+c.option, read("http://cluster.invalid", Access{Proxy: g.URL}))
			assert.Regexp(t, "was not sent.*behind a proxy.*no_proxy", read(g.URL, Access{Proxy: g.URL}))
			assert.NotRegexp(t, "was not sent", read("http://cluster.invalid", Access{Proxy: g.URL, APIKey: "explicit"}))
			assert.Equal(t, []string{c.header, c.header, "", "", "Bearer explicit"}, g.headers())
		})
	}
}

func TestA401IsRepeatedOnlyWithAFreshCredential(t *testing.T) {
	for name, c := range map[string]struct {
		user, accepted string
		sent           []string
	}{
		"a plugin":                    {countingPlugin(t), "Bearer token-2", []string{"Bearer token-1", "Bearer token-2"}},
		"a plugin that stays refused": {countingPlugin(t), "other", []string{"Bearer token-1", "Bearer token-2"}},
		"a static token":              {"token: static", "other", []string{"Bearer static"}},
		"a token beside a plugin":     {"token: static, " + countingPlugin(t), "other", []string{"Bearer static"}},
		"an unchanged token file":     {"tokenFile: " + tempFile(t, "same\n"), "other", []string{"Bearer same"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t, c.accepted)
			_, err := connectAs(t, g.URL, c.user, Access{}).Do(t.Context(), Request{Method: http.MethodPost, Path: "/api", Body: []byte("{}")})
			if c.accepted == "other" {
				assert.Equal(t, http.StatusUnauthorized, StatusCode(err))
			} else {
				assert.NoError(t, err)
			}
			assert.Equal(t, c.sent, g.headers())
		})
	}
}

func TestARotatedTokenFileIsReadAfterA401(t *testing.T) {
	g, file := newGate(t, "Bearer new"), tempFile(t, "old")
	client := connectAs(t, g.URL, "tokenFile: "+file, Access{})
	require.NoError(t, os.WriteFile(file, []byte("new\n"), 0o600))
	for range 2 {
		_, err := client.Do(t.Context(), Request{Path: "/api"})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"Bearer old", "Bearer new", "Bearer new"}, g.headers())
}
