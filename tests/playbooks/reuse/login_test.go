package reuse

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestATaskAfterTheLoginWasSwitched(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		plugin, loginFile string
		runs              int
	}{
		"a known plugin":    {"aws", ".aws/credentials", 2},
		"an unknown plugin": {"login", "account", 4},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			file := filepath.Join(h.Home, c.loginFile)
			require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
			plugin := h.PluginNamed(c.plugin, h.Admin.Server, "token=$(cat "+file+")")
			h.Env["KUBECONFIG"] = plugin.Kubeconfig
			logIn := func(name, token string) string { return fmt.Sprintf("raw: cp %s %s", h.WriteFile(name, token), file) }
			const configMap = `kubego.core.k8s: {kind: ConfigMap, name: a, namespace: "{{ ns }}"`
			run := h.Play(`
				- ` + logIn("admin", h.AdminToken()) + `
				- {` + read + `}
				- {` + configMap + `}}
				- ` + logIn("viewer", h.ServiceAccount(`[{apiGroups: [""], resources: [configmaps, serviceaccounts], verbs: [get]}]`).Token) + `
				- {name: "fails: delete", ` + configMap + `, state: absent}}
				- {` + read + `}
			`)
			assert.Contains(t, run.Task("delete").Msg(), "403 Forbidden")
			assert.Equal(t, "a", h.Get("configmap", "a").Get("metadata.name"))
			assert.Equal(t, c.runs, plugin.Runs())
		})
	}
}

func TestTheUserDecidesWhoseCredentialIsKept(t *testing.T) {
	h := startBox(t)
	token := h.AdminToken()
	for setting, c := range map[string]struct {
		plugin string
		runs   int
	}{"true": {"login", 1}, "false": {"aws", 4}} {
		plugin := h.PluginNamed(c.plugin, h.Admin.Server, "token="+token)
		h.Env["KUBECONFIG"] = plugin.Kubeconfig
		h.Playbook(inBox(locally("{"+read+"}"), locally("{"+read+"}")), "-e", "kubego_reuse_credentials="+setting).OK()
		assert.Equal(t, c.runs, plugin.Runs(), setting)
	}
}

func TestALoginThatWaitsForTheUser(t *testing.T) {
	h := harness.New(t)
	const asks = `echo "Open the login page and enter ABCD1234" >&2; sleep 6; `
	failing := h.PluginNamed("login", h.Admin.Server, asks+"exit 1")
	h.Env["KUBECONFIG"] = h.PluginNamed("login", h.Admin.Server, asks+"token="+h.AdminToken()).Kubeconfig
	run := h.Play(`
		- {` + read + `, environment: {K8S_AUTH_REQUEST_TIMEOUT: 5}}
		- {name: "fails: object", kubego.core.k8s_info: {kind: Node, kubeconfig: ` + failing.Kubeconfig + `, request_timeout: 5}}
		- {name: "fails: release", kubego.core.helm_list: {kubeconfig: ` + failing.Kubeconfig + `, request_timeout: 5}}
	`)
	assert.Equal(t, 3, strings.Count(run.Stderr, "login: Open the login page and enter ABCD1234"))
	for _, name := range []string{"object", "release"} {
		assert.Regexp(t, "credential plugin .*/login failed with exit code 1: .*ABCD1234", run.Task(name).Msg())
		assert.NotContains(t, run.Task(name).Msg(), "API server")
	}
	assert.Equal(t, 2, failing.Runs())
}

func TestAPluginsArgumentBesideTheKubeconfig(t *testing.T) {
	h := harness.New(t)
	plugin := h.Plugin(h.Admin.Server, `token=$(cat "$1")`)
	h.WriteFile("cluster/token", h.AdminToken())
	h.Env["KUBECONFIG"] = h.WriteFile("cluster/config", strings.Replace(h.ReadFile(plugin.Kubeconfig), "command:", "args: [token], command:", 1))
	assert.Len(t, h.Play("[{name: read, "+read+"}]").Task("read").List("resources"), 1)
}
