package kube

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACachedReadIsAskedAgain(t *testing.T) {
	for first, second := range map[string]string{
		"/api/v1/namespaces/shop":                        "/api/v1/namespaces?fieldSelector=metadata.name=shop&labelSelector=" + uncachedSelector,
		"/api/v1/namespaces/shop/status":                 "/api/v1/namespaces?fieldSelector=metadata.name=shop&labelSelector=" + uncachedSelector,
		"/apis/apps/v1/namespaces/a/widgets/shop/status": "/apis/apps/v1/namespaces/a/widgets?fieldSelector=metadata.name=shop&labelSelector=" + uncachedSelector,
		"/api/v1/namespaces/a/pods?labelSelector=a":      "/api/v1/namespaces/a/pods?labelSelector=a," + uncachedSelector,
		"/api/v1/nodes?watch=true":                       "/api/v1/watch/nodes?labelSelector=" + uncachedSelector + "&watch=true",
		"/api/v1/namespaces/a/pods/shop/log":             "",
		"/apis/apps/v1":                                  "",
	} {
		asked := ""
		client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RequestURI() == first {
				w.Header().Set("X-Cache", "HIT")
			} else {
				asked, _ = url.QueryUnescape(r.URL.RequestURI())
			}
			fmt.Fprint(w, `{"kind": "WidgetList", "items": [{"metadata": {"name": "shop"}}]}`)
		})
		address, err := url.Parse(first)
		require.NoError(t, err)
		_, err = client.Do(t.Context(), Request{Path: address.Path, Query: address.Query()})
		require.NoError(t, err, first)
		assert.Equal(t, second, asked)
	}
}

func TestAnObjectFromACacheThatCannotBePassedIsRefused(t *testing.T) {
	client := connectTo(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Cache", "HIT")
		fmt.Fprint(w, `{"kind": "PodList", "items": [{"metadata": {"name": "web"}}]}`)
	})
	_, err := client.Get(t.Context(), Pods.Ref("shop", "web"))
	assert.ErrorContains(t, err, "only from its cache")
}
