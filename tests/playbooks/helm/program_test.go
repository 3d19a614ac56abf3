package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

func session(t *testing.T, pid int) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	require.NoError(t, err)
	return strings.Fields(string(stat))[5]
}

func TestProgramsEndWithTheirChildren(t *testing.T) {
	h := harness.New(t)
	for name, task := range programs(t, h, `(trap '' TERM; exec sleep 600) & echo $! >started; wait`) {
		h.WriteFile("started", "")
		process := h.StartModule(task.module, task.args)
		var child int
		require.Eventually(t, func() bool { _, err := fmt.Sscanln(h.ReadFile("started"), &child); return err == nil }, time.Minute, 20*time.Millisecond, name)
		assert.NotEqual(t, session(t, process.Pid()), session(t, child), "%s could ask at Ansible's terminal", name)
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

func TestProgramsReachTheTasksCluster(t *testing.T) {
	h := harness.New(t)
	tasks := programs(t, h, h.Tool("cluster", "kubectl")+` config view --minify -o 'jsonpath=reached {..server} as {.users[0].name}' >&2; exit 1`)
	delete(tasks, "git")
	own := h.ParseJSON(h.Kubectl("config", "view", "--raw", "-o", "json"))
	both := h.ParseJSON(own.JSON())
	both["clusters"] = append(both.List("clusters"), args{"name": "other", "cluster": args{
		"server": "https://127.0.0.1:1", "certificate-authority-data": own.Get("clusters.0.cluster.certificate-authority-data"),
	}})
	user := own.Text("users.0.name")
	both["contexts"], both["current-context"] = append(both.List("contexts"), args{"name": "other", "context": args{"cluster": "other", "user": user}}), "other"
	h.Env["KUBECONFIG"], h.Env["TMPDIR"] = h.WriteFile("both", both.JSON()), t.TempDir()
	reached := "reached " + h.Admin.Server + " as " + user
	for name, task := range tasks {
		run := func(connection args) string { return failure(t, h.Module(task.module, with(task.args, connection))) }
		assert.Contains(t, run(args{"context": own.Text("current-context")}), reached, name)
		assert.Contains(t, run(args{"host": h.Admin.Server}), reached, name)
		assert.Contains(t, run(args{"kubeconfig": own}), reached, name)
		assert.Contains(t, run(args{"kubeconfig": both, "context": own.Text("current-context")}), reached, name)
	}
	left, _ := filepath.Glob(h.Env["TMPDIR"] + "/*")
	assert.Empty(t, left)
}
