package helm

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

type task struct {
	module string
	args   args
}

// downloads gives a task for each way of downloading, from a server that has a repository and a registry.
func downloads(t *testing.T, h *harness.H, address string) map[string]task {
	registry := "oci://" + hostOf(address) + "/charts"
	depending := func(folder, repository string) task {
		return task{"helm_template", args{"dependency_update": true, "plain_http": true, "chart_ref": write(t, h, folder, files{
			"Chart.yaml": chartYAML("top", "0.1.0") + "dependencies: [{name: app, version: 0.1.0, repository: '" + repository + "'}]\n",
		})}}
	}
	return map[string]task{
		"chart":          {"helm_pull", args{"chart_ref": address + "/app-0.1.0.tgz", "destination": "web"}},
		"index":          {"helm_repository", args{"name": "web", "url": address}},
		"values":         {"helm_template", args{"chart_ref": write(t, h, "app", app), "values_files": []string{address + "/values.yml"}}},
		"plugin":         {"helm_plugin", args{"plugin_path": address + "/plugin.tgz"}},
		"dependency":     depending("top", address),
		"OCI chart":      {"helm_pull", args{"chart_ref": registry + "/app", "plain_http": true, "destination": "oci"}},
		"OCI dependency": depending("oci-top", registry),
		"login":          {"helm_registry_auth", args{"host": hostOf(address), "username": "deploy", "password": marker, "plain_http": true}},
	}
}

func beginAnswer(w http.ResponseWriter) {
	fmt.Fprint(w, "{")
	_ = http.NewResponseController(w).Flush()
}

func TestStalledDownloadsEnd(t *testing.T) {
	t.Parallel()
	for _, midway := range []bool{false, true} {
		t.Run(fmt.Sprint("midway=", midway), func(t *testing.T) {
			h := harness.Offline(t)
			h.Env["PATH"] = h.Path()
			address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if midway {
					beginAnswer(w)
				}
				harness.Stall(r)
			}))
			git := h.StartModule("helm_plugin", args{"plugin_path": address + "/plugin.git", "download_timeout": 0.3, "_ansible_check_mode": true})
			started := map[string]*harness.ModuleProcess{}
			for name, task := range downloads(t, h, address) {
				started[name] = h.StartModule(task.module, with(task.args, args{"download_timeout": 0.3}))
			}
			for name, process := range started {
				result := process.Result()
				assert.Regexp(t, `(?s)`+hostOf(address)+`.*the server sent nothing for 300ms \(download_timeout\)`, failure(t, result), name)
				assert.False(t, result.Changed(), name)
			}
			assert.Contains(t, failure(t, git.Result()), "too slow")
		})
	}
}

func TestASlowDownloadDoesNotTimeOut(t *testing.T) {
	h := harness.Offline(t)
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		beginAnswer(w)
		for range 25 {
			time.Sleep(100 * time.Millisecond)
			fmt.Fprint(w, " ")
			_ = http.NewResponseController(w).Flush()
		}
		fmt.Fprint(w, "colour: late}")
	}))
	values := downloads(t, h, address)["values"]
	assert.Contains(t, ok(t, h.Module(values.module, with(values.args, args{"download_timeout": 2}))).Text("stdout"), "late")
	assert.Contains(t, failure(t, h.Module(values.module, with(values.args, args{"download_timeout": -1}))), "download_timeout must be")
}

func TestDownloadsOutlastFaults(t *testing.T) {
	h := harness.Offline(t)
	mux, store := http.NewServeMux(), registry(t, h)
	mux.Handle("/", publish(t, h, app))
	mux.Handle("/v2/", store)
	helm3(h, "push", "repo/app-0.1.0.tgz", "oci://"+hostOf(serve(t, store))+"/charts", "--plain-http")
	h.WriteFile("repo/values.yml", "colour: blue\n")
	h.Command("tar", "-czf", "repo/plugin.tgz", "-C", write(t, h, "plugin", plugin("packed", "0.1.0", "")), ".").OK()

	var mutex sync.Mutex
	tries := map[string]int{}
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		tries[r.URL.Path]++
		try := tries[r.URL.Path]
		mutex.Unlock()
		switch try % 4 {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			beginAnswer(w)
			harness.Drop()
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	for name, task := range downloads(t, h, address) {
		result := h.Module(task.module, task.args)
		assert.False(t, result.Failed(), "%s: %s", name, result.Msg())
	}
	for _, folder := range []string{"web", "oci"} {
		assert.Equal(t, h.ReadFile("repo/app-0.1.0.tgz"), h.ReadFile(folder+"/app-0.1.0.tgz"))
	}
}
