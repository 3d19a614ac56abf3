package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

// connectTo returns a client of a fake API server.
func connectTo(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := Connect(ansible.NewTask(""), Connection{Access: Access{Host: server.URL, APIKey: "token"}})
	require.NoError(t, err)
	return client
}

// serve stands in for what the test cluster will not do: an old API server, or a compaction.
func serve(t *testing.T, answers map[string]string) *Client {
	return connectTo(t, func(w http.ResponseWriter, r *http.Request) {
		body, known := answers[r.URL.RequestURI()]
		if !known {
			w.WriteHeader(http.StatusGone)
		}
		fmt.Fprint(w, body)
	})
}

func TestDiscoveryWithoutAggregation(t *testing.T) {
	client := serve(t, map[string]string{
		"/api/v1":       `{"groupVersion": "v1"}`,
		"/apis":         `{"groups": [{"versions": [{"groupVersion": "apps/v1"}, {"groupVersion": "down/v1"}]}]}`,
		"/apis/apps/v1": `{"groupVersion": "apps/v1", "resources": [{"name": "deployments", "kind": "Deployment"}, {"name": "deployments/scale", "kind": "Scale"}]}`,
	})
	found, err := client.Find(t.Context(), "v1", "deployment")
	require.NoError(t, err)
	assert.Equal(t, "apps/v1", found.APIVersion())
	assert.Equal(t, []string{"scale"}, found.Subresources)
	_, err = client.Find(t.Context(), "v1", "Widget")
	assert.ErrorContains(t, err, "down/v1 is unavailable")
}

func TestListStartsOverWhenItsSnapshotExpires(t *testing.T) {
	client := serve(t, map[string]string{
		"/api/v1/pods?limit=500": `{"metadata": {"continue": "next"}, "items": [{}]}`,
		"/api/v1/pods":           `{"metadata": {"resourceVersion": "7"}, "items": [{}, {}]}`,
	})
	pods, version, err := client.List(t.Context(), Pods.Ref("", ""), Selector{})
	require.NoError(t, err)
	assert.Len(t, pods, 2)
	assert.Equal(t, "7", version)
}

func TestNoProxy(t *testing.T) {
	server := &url.URL{Host: "api.shop.example.com:6443"}
	for list, want := range map[string]bool{
		"": false, "*": true, "example.com": true, ".example.com": true, "*.EXAMPLE.com": true, "ample.com": false,
		"other, api.shop.example.com:6443": true, "api.shop.example.com:443": false, "0.0.0.0/0": false,
	} {
		assert.Equal(t, want, bypasses(list, server), list)
	}
}

func TestNoProxyKnowsDefaultPorts(t *testing.T) {
	for _, c := range []struct {
		list, server string
		want         bool
	}{
		{"api.example.com:443", "https://api.example.com", true},
		{".example.com:443", "https://api.example.com/k8s", true},
		{"api.example.com:80", "http://api.example.com", true},
		{"[::1]:443", "https://[::1]", true},
		{"api.example.com:80", "https://api.example.com", false},
		{"api.example.com:443", "http://api.example.com", false},
	} {
		server, err := parseServer(c.server)
		require.NoError(t, err)
		assert.Equal(t, c.want, bypasses(c.list, server), c)
	}
}

func TestOnlyAKubeconfigsCredentialsAreSecret(t *testing.T) {
	shown, secrets := RedactKubeconfig(ansible.ParseLiteral(`{"users": [{"name": "admin", "user": {"token": "one", "auth-provider": {"config": {"client-id": "id", "refresh-token": "two"}},
		"exec": {"command": "login", "args": ["three"], "env": [{"name": "PROFILE", "value": "default"}]}}}]}`))
	assert.ElementsMatch(t, []string{"one", "two"}, secrets)
	assert.NotRegexp(t, "one|two|three|default", fmt.Sprint(shown))
	assert.Regexp(t, "admin.*login.*PROFILE", fmt.Sprint(shown))
}
