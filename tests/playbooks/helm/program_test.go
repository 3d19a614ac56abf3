package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// programs gives a task for each way in which a module comes to run a script.
func programs(t *testing.T, h *harness.H, script string) map[string]task {
	script = "#!/bin/sh\n" + script + "\n"
	h.Env["PATH"] = write(t, h, "bin", files{"git": script}) + string(os.PathListSeparator) + h.Path()
	ok(t, h.Module("helm_plugin", args{"plugin_path": write(t, h, "shelf", files{
		"plugin.yaml": "name: shelf\nversion: 0.1.0\ndownloaders: [{command: get, protocols: [shelf]}]\n", "get": script,
	})}))
	shop := release(h, "shop", write(t, h, "app", app))
	return map[string]task{
		"git":           {"helm_plugin", args{"plugin_path": "file://" + h.Dir + "/origin"}},
		"hook":          {"helm_plugin", args{"plugin_path": write(t, h, "hooked", plugin("hooked", "0.1.0", h.Dir+"/shelf/get"))}},
		"shelf":         {"helm", with(shop, args{"values_files": []string{"shelf://bucket/values.yml"}})},
		"post_renderer": {"helm", with(shop, args{"post_renderer": h.Dir + "/shelf/get"})},
	}
}

func TestProgramsEndWithTheirChildren(t *testing.T) {
	h := harness.New(t)
	for name, task := range programs(t, h, `(trap '' TERM; exec sleep 600) & echo $! >started; wait`) {
		h.WriteFile("started", "")
		process := h.StartModule(task.module, task.args)
		var child int
		require.Eventually(t, func() bool { _, err := fmt.Sscanln(h.ReadFile("started"), &child); return err == nil }, time.Minute, 20*time.Millisecond, name)
		process.Signal(syscall.SIGTERM)
		result := process.Result()
		assert.Regexp(t, "interrupted.*"+name, failure(t, result))
		assert.False(t, result.Changed(), name)
		assert.Eventually(t, func() bool {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child))
			return len(line) == 0
		}, 10*time.Second, 20*time.Millisecond, "%s left a child", name)
	}
}

func TestProgramsGetTheTasksKubeconfig(t *testing.T) {
	h := harness.New(t)
	tasks := programs(t, h, `stat -c 'mode %a,' "$KUBECONFIG" >&2; `+h.Tool("cluster", "kubectl")+
		` --kubeconfig "$KUBECONFIG" --context "$HELM_KUBECONTEXT" config view --minify -o 'jsonpath=reached {..server}' >&2; exit 1`)
	delete(tasks, "git")
	own := h.ParseJSON(h.Kubectl("config", "view", "--raw", "-o", "json"))
	h.Env["KUBECONFIG"], h.Env["TMPDIR"] = h.WriteFile("other", "{}"), t.TempDir()
	for name, task := range tasks {
		run := func(connection args) string { return failure(t, h.Module(task.module, with(task.args, connection))) }
		assert.Contains(t, run(args{"kubeconfig": h.Kubeconfig, "context": own.Text("current-context")}), "reached "+h.Admin.Server, name)
		assert.Contains(t, run(args{"kubeconfig": own}), "mode 600,\nreached "+h.Admin.Server, name)
	}
	left, _ := filepath.Glob(h.Env["TMPDIR"] + "/*")
	assert.Empty(t, left)
}

func TestAProgramMayAskAtTheTerminal(t *testing.T) {
	h := harness.New(t)
	task := programs(t, h, `read answer </dev/tty; yes long | head -c 20000 | tr '\n' ' ' >&2; echo "was told $answer" >&2; exit 1`)["post_renderer"]
	module := filepath.Join(h.Checkout, "build/modules", task.module) + " " + h.WriteFile("args", harness.Object(task.args).JSON())
	assert.Contains(t, h.Command("sh", "-c", `echo sesame | script -qec "$1" /dev/null`, "sh", module).Stdout, "long was told sesame")
}

func TestKubectlInAProgramFollowsTheConnectionOptions(t *testing.T) {
	h := harness.New(t)
	task := programs(t, h, h.Tool("cluster", "kubectl")+
		` config view --raw --minify -o 'jsonpath=reached {..server} as {..token}/{..as}.' | tr a-z A-Z >&2; exit 1`)["hook"]
	h.Env["TMPDIR"] = t.TempDir()
	kubeconfig := h.WriteFile("both", `{current-context: production,
  contexts: [{name: production, context: {cluster: one, user: one}}, {name: staging, context: {cluster: two, user: two}}],
  clusters: [{name: one, cluster: {server: "https://one.invalid"}}, {name: two, cluster: {server: "https://two.invalid"}}],
  users: [{name: one, user: {token: first}}, {name: two, user: {token: second}}]}`)
	for want, options := range map[string]args{
		"ONE.INVALID AS FIRST/.":        {},
		"TWO.INVALID AS SECOND/.":       {"context": "staging"},
		"TWO.INVALID AS SECOND/DEPLOY.": {"context": "staging", "impersonate_user": "deploy"},
		"THREE.INVALID AS THIRD/.":      {"host": "https://three.invalid", "api_key": "third"},
	} {
		assert.Contains(t, failure(t, h.Module(task.module, with(with(task.args, options), args{"kubeconfig": kubeconfig}))), want)
	}
	left, _ := filepath.Glob(h.Env["TMPDIR"] + "/*")
	assert.Empty(t, left)
}
