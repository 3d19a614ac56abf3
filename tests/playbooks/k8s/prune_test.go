package k8s_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"kubego/tests/harness"
)

// createVerbatim posts a file's objects as they are. A plain kubectl create rewrites the last-applied annotation.
func createVerbatim(t *testing.T, h *harness.H, file string) {
	for _, document := range strings.Split(h.ReadFile(file), "\n---\n")[1:] {
		var fields map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &fields))
		object := harness.Object(fields)
		path := "/apis/" + object.Text("apiVersion")
		if path == "/apis/v1" {
			path = "/api/v1"
		}
		if namespace := object.Text("metadata.namespace"); namespace != "" {
			path += "/namespaces/" + namespace
		}
		h.KubectlInput(object.JSON(), "create", "--raw", path+"/"+strings.ToLower(object.Text("kind"))+"s", "-f", "-")
	}
}

func TestPruneSetStoredByRelease020(t *testing.T) {
	h := harness.New(t)
	// A set's id is a hash of its name and namespace, so the fixture cannot move to the test's own.
	fixture := filepath.Join(h.Checkout, "tests/playbooks/k8s/testdata/prune-set-0.2.0.yml")
	h.Apply(`{apiVersion: v1, kind: Namespace, metadata: {name: released-set}}`)
	createVerbatim(t, h, fixture)
	t.Cleanup(func() { h.Kubectl("delete", "--namespace=", "--ignore-not-found", "-f", fixture) })
	res := h.Play(`
		- name: same
		  kubego.core.k8s:
		    namespace: released-set
		    prune_set: shop
		    apply: true
		    definition:
		      - &kept {kind: ConfigMap, metadata: {name: kept}, data: {a: "1"}}
		      - {kind: ConfigMap, metadata: {name: dropped}, data: {a: "1"}}
		      - {kind: Role, apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: reader, namespace: default}}
		      - {kind: ClusterRole, apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: released-set}}
		- name: "converges: fewer"
		  kubego.core.k8s: {namespace: released-set, prune_set: shop, apply: true, definition: [*kept]}
	`)
	assert.False(t, res.Task("same").Changed())
	assert.Empty(t, res.Task("same").Warnings())
	assert.ElementsMatch(t, []any{"dropped", "reader", "released-set"}, res.Task("fewer").Get("pruned.*.name"))
	assert.Nil(t, h.Get("configmap", "dropped", "--namespace=released-set"))
	assert.NotNil(t, h.Get("configmap", "kept", "--namespace=released-set"))
}
