package preview

import (
	"context"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/internal/nested"
	"kubego/internal/openapi"
	"kubego/module_utils/ansible"
)

func TestParse(t *testing.T) {
	for path, want := range map[string]address{
		"/apis":                                 {},
		"/apis/apps/v1":                         {resource: resource{Group: "apps"}, version: "v1"},
		"/api/v1/namespaces/shop":               {resource: namespaces, name: name{Name: "shop"}, version: "v1"},
		"/api/v1/namespaces/shop/status":        {resource: namespaces, name: name{Name: "shop"}, version: "v1", subresource: "status"},
		"/api/v1/namespaces/shop/pods":          {resource: pods, name: name{Namespace: "shop"}, version: "v1"},
		"/api/v1/namespaces/a/pods/b%3Fc/log":   {resource: pods, name: name{"a", "b?c"}, version: "v1", subresource: "log"},
		"/apis/a.test/v2/namespaces/b/status/c": {resource: resource{"a.test", "status"}, name: name{"b", "c"}, version: "v2"},
	} {
		at, isAPI := parse(path)
		assert.True(t, isAPI, path)
		assert.Equal(t, want, at, path)
	}
	_, isAPI := parse("/version")
	assert.False(t, isAPI)
}

func TestALoopbackAddressIsAnotherClusterOnEachMachine(t *testing.T) {
	at := func(address string) string {
		server, err := url.Parse(address)
		require.NoError(t, err)
		return clusterAt(server)
	}
	assert.Equal(t, at("https://API.example:443/"), at("https://api.example"))
	assert.NotEqual(t, at("https://api.example/one"), at("https://api.example/two"))
	assert.Contains(t, at("https://127.0.0.1:6443"), " on ")
}

// emptyCluster has no objects. Before Kubernetes 1.30 its list of groups names no kinds.
func emptyCluster(_ context.Context, request Request) ([]byte, error) {
	if request.Path == "/apis" {
		return []byte(`{"kind": "APIGroupList", "groups": []}`), nil
	}
	return nil, apierrors.NewNotFound(resource{}.groupResource(), "")
}

type testCluster struct {
	*Cluster
	t *testing.T
}

func (c testCluster) do(method, path, body string) (tree, error) {
	request := Request{Method: method, Path: path, Query: url.Values{}, Body: []byte(body)}
	answer, err := c.Do(Opaque(c.t.Context()), request, emptyCluster)
	read, _ := decode(answer)
	return orEmpty(read, &object{}).Object, err
}

func (c testCluster) must(method, path, body string) tree {
	c.t.Helper()
	answer, err := c.do(method, path, body)
	require.NoError(c.t, err)
	return answer
}

func (c testCluster) has(path string) bool {
	_, err := c.do(http.MethodGet, path, "")
	return !apierrors.IsNotFound(err)
}

func newTestCluster(t *testing.T) testCluster {
	c := testCluster{New(Options{Task: ansible.NewTask("test"), Schemas: &openapi.Cache{}}), t}
	c.must(http.MethodPost, "/api/v1/namespaces", `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}`)
	return c
}

const shopMaps = "/api/v1/namespaces/shop/configmaps"

func configMap(metadata string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {` + metadata + `}}`
}

func TestObjectsEndWithTheirNamespaceOrOwner(t *testing.T) {
	c := newTestCluster(t)
	uid := nested.Get[string](c.must(http.MethodPost, shopMaps, configMap(`"name": "owner"`)), "metadata", "uid")
	c.must(http.MethodPost, shopMaps, configMap(`"name": "owned", "ownerReferences": [{"uid": "`+uid+`"}]`))
	c.must(http.MethodPost, shopMaps, configMap(`"name": "other"`))
	c.must(http.MethodDelete, shopMaps+"/owner", "{}")
	assert.False(t, c.has(shopMaps+"/owned"))
	assert.Len(t, c.must(http.MethodGet, shopMaps, "")["items"], 2, "other, and the cluster's CA")

	c.must(http.MethodDelete, "/api/v1/namespaces/shop", "{}")
	_, err := c.do(http.MethodPost, shopMaps, configMap(`"name": "late"`))
	require.ErrorContains(t, err, "would delete Namespace shop")
	c.must(http.MethodPost, "/api/v1/namespaces", `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}`)
	assert.False(t, c.has(shopMaps+"/other"))
}

func TestALayerReachesTheOneBelowOnlyByCommit(t *testing.T) {
	c := newTestCluster(t)
	layer := testCluster{c.Layer(), t}
	layer.must(http.MethodPost, shopMaps, configMap(`"name": "one"`))
	assert.True(t, layer.has(shopMaps+"/one"))
	assert.False(t, c.has(shopMaps+"/one"))
	layer.Commit()
	assert.True(t, c.has(shopMaps+"/one"))
}

func TestACRDAddsAndRemovesItsKind(t *testing.T) {
	c := newTestCluster(t)
	const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	c.must(http.MethodPost, definitions, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "stores.a.test"},
		"spec": {"scope": "Cluster", "names": {"kind": "Store"}, "versions": [{"name": "v1beta1", "served": true}, {"name": "v1", "served": true}, {"name": "v2"}]}}`)
	assert.Equal(t, "a.test/v1", nested.Get[string](nested.Maps(c.must(http.MethodGet, "/apis", ""), "groups")[0], "preferredVersion", "groupVersion"))
	assert.Equal(t, "Store", nested.Maps(c.must(http.MethodGet, "/apis/a.test/v1", ""), "resources")[0]["kind"])
	assert.Equal(t, "StoreList", c.must(http.MethodGet, "/apis/a.test/v1/stores", "")["kind"])
	assert.False(t, c.has("/apis/a.test/v2"))
	c.must(http.MethodDelete, definitions+"/stores.a.test", "{}")
	assert.False(t, c.has("/apis/a.test/v1") || c.has("/apis/a.test/v1/stores"))
}
