package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/program"
)

func TestNamespaceFollowsTheTasksConnection(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(kubeconfig, []byte(`{current-context: a, clusters: [{name: c, cluster: {server: "https://cluster.invalid"}}],
contexts: [{name: a, context: {cluster: c, namespace: shop}}, {name: b, context: {cluster: c, namespace: blog}}]}`), 0o600))
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("KUBECONFIG", missing)
	t.Setenv("HELM_NAMESPACE", "")
	t.Setenv("HELM_KUBECONTEXT", "")
	for want, variables := range map[string]map[string]string{
		"shop":    {"KUBECONFIG": missing + string(os.PathListSeparator) + kubeconfig},
		"blog":    {"KUBECONFIG": kubeconfig, "HELM_KUBECONTEXT": "b"},
		"given":   {"KUBECONFIG": kubeconfig, "HELM_NAMESPACE": "given"},
		"default": {"KUBECONFIG": kubeconfig, "HELM_KUBECONTEXT": "unknown"},
	} {
		assert.Equal(t, want, New(Cluster{Variables: variables}).PluginVariables("", "")["HELM_NAMESPACE"])
	}
}

func TestTheConnectionReachesOnlyItsOwnPrograms(t *testing.T) {
	t.Setenv("HELM_KUBECONTEXT", "inherited")
	t.Setenv("KUBECONFIG", os.DevNull)
	run := func(cluster Cluster) string {
		call := program.Call{Path: "sh", Args: []string{"-c", `echo "$HELM_KUBECONTEXT"; cat "${KUBECONFIG##*:}"`}, MaxOutput: 100}
		output, _, err := New(cluster).RunForCluster(t.Context(), call)
		require.NoError(t, err)
		return string(output)
	}
	assert.Equal(t, "prod\n{\"kind\":\"Config\"}", run(Cluster{Variables: map[string]string{"HELM_KUBECONTEXT": "prod"}, Kubeconfig: map[string]any{"kind": "Config"}}))
	assert.Equal(t, "inherited\n", run(Cluster{}))
}
