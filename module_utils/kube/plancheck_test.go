package kube

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoWriteGoesRoundThePlanCheck(t *testing.T) {
	t.Setenv("KUBEGO_PLAN_EXPECT", "plan.json")
	client := connectTo(t, func(w http.ResponseWriter, r *http.Request) {
		assert.True(t, r.Method == http.MethodGet || r.URL.Query().Has("dryRun"), "%s %s was sent", r.Method, r.URL)
		_, _ = w.Write([]byte(`{"metadata": {"name": "a"}}`))
	})
	const pods = "/api/v1/namespaces/shop/pods"
	for _, request := range []Request{
		{Method: http.MethodPost, Path: pods, Body: []byte(`{"metadata": {"name": "a"}}`)},
		{Method: http.MethodPost, Path: pods, Body: []byte("metadata: {name: a}")},
		{Method: http.MethodPost, Path: pods + "/a/eviction", Body: []byte(`{}`)},
		{Method: http.MethodPut, Path: pods + "/a/proxy/admin", Body: []byte(`{}`)},
		{Method: http.MethodDelete, Path: pods},
		{Method: http.MethodPost, Path: "/logs"},
	} {
		_, err := client.Do(t.Context(), request)
		assert.ErrorContains(t, err, "plan", request.Path)
		_, err = client.Stream(t.Context(), request)
		assert.ErrorContains(t, err, "plan", request.Path)
	}
}
