package kube

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServerPathIsCleaned(t *testing.T) {
	for host, want := range map[string]string{
		"https://api":                "https://api",
		"https://api:6443//":         "https://api:6443",
		"https://api//k8s/c-x":       "https://api/k8s/c-x",
		"https://api/k8s//./c-x/":    "https://api/k8s/c-x",
		"https://api/a/../../k8s":    "https://api/k8s",
		"https://me:pw@api//a%2Fb/":  "https://me:pw@api/a%2Fb",
		"https://api/clusters/a:b:c": "https://api/clusters/a:b:c",
	} {
		server, err := parseServer(host)
		require.NoError(t, err, host)
		assert.Equal(t, want, server.String())
	}
}

func TestRedirects(t *testing.T) {
	for name, c := range map[string]struct {
		method       string
		status       int
		dropsQuery   bool
		arrives, err string
	}{
		"a read":             {"GET", 301, false, "GET ", ""},
		"a patch, by 301":    {"PATCH", 301, false, "", "would turn it into a GET"},
		"a create, by 302":   {"POST", 302, false, "", "would turn it into a GET"},
		"a delete, by 303":   {"DELETE", 303, false, "", "would turn it into a GET"},
		"an update, by 307":  {"PUT", 307, false, "PUT dryRun=All", ""},
		"a patch, by 308":    {"PATCH", 308, false, "PATCH dryRun=All", ""},
		"a dry run, no more": {"PATCH", 307, true, "", "changes its parameters"},
	} {
		t.Run(name, func(t *testing.T) {
			client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
				target := "/moved?" + r.URL.RawQuery
				if c.dropsQuery {
					target = "/moved"
				}
				if strings.HasPrefix(r.URL.Path, "/moved") {
					assert.NotEmpty(t, c.arrives, "the redirect was followed")
					_, _ = io.WriteString(w, r.Method+" "+r.URL.RawQuery)
				} else {
					http.Redirect(w, r, target, c.status)
				}
			})
			answer, err := client.DryRun().Do(t.Context(), Request{Method: c.method, Path: "/api"})
			assert.Equal(t, c.arrives, string(answer))
			if c.err == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.err)
			}
		})
	}
}

func TestARedirectedUpgradeKeepsItsMethod(t *testing.T) {
	client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodPost, r.Method)
		http.Redirect(w, r, "/moved", http.StatusFound)
	})
	_, _, err := client.Upgrade(t.Context(), Request{Method: http.MethodPost, Path: "/exec"}, http.Header{"Upgrade": {"SPDY/3.1"}})
	require.ErrorContains(t, err, "would turn it into a GET")
	assert.False(t, MaybeWritten(err))
}
