package plugins

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestEveryPluginShowsALoginPrompt(t *testing.T) {
	h := harness.New(t)
	entered := filepath.Join(h.Dir, "entered")
	script := "echo Enter the code >&2; until [ -e " + entered + " ]; do sleep 0.1; done; token=" + h.AdminToken()
	h.Env["KUBECONFIG"], h.Env["KUBEGO_PROGRESS"] = h.Plugin(h.Admin.Server, script).Kubeconfig, "false"
	inventory := h.WriteFile("k8s.yml", "{plugin: kubego.core.k8s, connections: [{namespaces: ["+h.Namespace+"]}]}")

	for plugin, command := range map[string][]string{
		"module":     {"ansible", "localhost", "-m", "kubego.core.k8s_info", "-a", "kind=Pod"},
		"lookup":     {"ansible", "localhost", "-m", "debug", "-a", `msg={{ query("kubego.core.k8s", kind="Pod") }}`},
		"connection": {"ansible", "all", "-i", "missing,", "-c", "kubego.core.kubectl", "-m", "raw", "-a", "true"},
		"inventory":  {"ansible-inventory", "--list", "-i", inventory},
	} {
		process := h.Start(command[0], command[1:]...)
		process.AwaitOutput("Enter the code")
		h.WriteFile("entered", "")
		assert.NotContains(t, process.Wait().Stdout, "Enter the code", plugin)
		require.NoError(t, os.Remove(entered))
	}
}
