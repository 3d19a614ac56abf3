package k8sclusterinfo

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"kubego/module_utils/kube"
)

func TestConnectionHoldsNoPassword(t *testing.T) {
	got, err := json.Marshal(describe(&kube.Client{Config: &rest.Config{
		Host: "https://me:hunter2@api.example.com", Username: "me", Password: "hunter2",
		Proxy: http.ProxyURL(&url.URL{Scheme: "http", User: url.UserPassword("me", "hunter2"), Host: "proxy.example.com"}),
	}}))
	require.NoError(t, err)
	assert.JSONEq(t, `{"host": "https://api.example.com", "proxy": "http://proxy.example.com", "username": "me", "password": null,
		"cert_file": null, "ssl_ca_cert": null, "verify_ssl": true}`, string(got))
}

func TestAPIsAreGroupedByVersionWithEmptyListsForNone(t *testing.T) {
	got, err := json.Marshal(byVersion([]kube.Resource{{Group: "apps", Version: "v1", Kind: "A", Plural: "as", Singular: "a", Preferred: true}}))
	require.NoError(t, err)
	assert.JSONEq(t, `{"apps/v1": {"A": {"name": "as", "singular_name": "a", "short_names": [], "categories": [], "namespaced": false, "preferred": true}}}`, string(got))
}
