package safety

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// A plugin is called as its Python half calls it, which saves starting Ansible for each fault. It
// returns its answer, or else why it failed.
type plugin struct {
	call  func(x *testCase, connection args) (answer, failure string)
	shows string
}

// plugins are named by their files. A lookup or a connection also needs a task in pluginPlaybook.
var plugins = map[string]plugin{
	"lookup/k8s": {shows: `"kind":"Pod"`, call: func(x *testCase, connection args) (string, string) {
		return x.callHelper("kubego", "k8s-lookup", merged(connection, args{"kind": "Pod", "namespace": x.Namespace}))
	}},
	"lookup/kustomize": {shows: "name: downloaded", call: func(x *testCase, connection args) (string, string) {
		x.WriteFile("overlay/kustomization.yaml", "resources: ['"+withPassword(x.gitAndFiles())+"/files/object.yml']")
		return x.callHelper("kubego-helm", "kustomize-lookup", args{"dir": "overlay", "request_timeout": connection["request_timeout"]})
	}},
	"inventory/k8s": {shows: "_main", call: func(x *testCase, connection args) (string, string) {
		return x.callHelper("kubego", "k8s-inventory", x.inventoryOf(connection))
	}},
	"inventory/openshift": {shows: "_main", call: func(x *testCase, connection args) (string, string) {
		return x.callHelper("kubego", "openshift-inventory", merged(x.inventoryOf(connection), args{"object_types": "pods"}))
	}},
	script: {shows: "_main", call: func(x *testCase, connection args) (string, string) {
		run := x.Command(x.binary("kubego"), "--list", "--config", x.writePrivateFile("script.yml", harness.Object(x.inventoryOf(connection)).JSON()))
		if run.Code == 0 {
			return run.Stdout, ""
		}
		return run.Stdout, run.Stderr
	}},
	"connection/kubectl": {shows: "ran", call: func(x *testCase, connection args) (string, string) {
		request := args{"action": "exec", "argv": []string{"echo", "ran"}, "namespace": x.Namespace, "pod": x.id, "settings": connection}
		run := x.Command("sh", "-c", `"$0" connection 2 <"$1"`, x.binary("kubego"), x.writePrivateFile("request", harness.Object(request).JSON())).OK()
		return run.Stdout, x.ParseJSON(run.Stderr).Text("msg")
	}},
}

const script = "inventory script"

func merged(parts ...args) args {
	all := args{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func (w *testEnv) binary(name string) string { return filepath.Join(w.Checkout, "build", "bin", name) }

func (w *testEnv) callHelper(binary, command string, options args) (answer, failure string) {
	run := w.Command(w.binary(binary), command, w.writePrivateFile("request", harness.Object(options).JSON()))
	outcome, answer, _ := strings.Cut(run.Stdout, "\n")
	return answer, w.ParseJSON(outcome).Text("msg")
}

func (w *testEnv) inventoryOf(connection args) args {
	return args{"connections": []args{merged(connection, args{"namespaces": []string{w.Namespace}})}}
}

// podCase has a running pod, and the credentials of a module that takes the connection options.
func podCase(t *testing.T) *testCase {
	all := scenarios(t)
	return newTestEnv(t, harness.New(t)).newCase(all[slices.IndexFunc(all, func(s scenario) bool { return s.module.Name == "k8s_log" })])
}

func TestEveryPluginIsCovered(t *testing.T) {
	found := []string{script}
	for _, kind := range []string{"lookup", "inventory", "connection"} {
		files, _ := filepath.Glob("../../../plugins/" + kind + "/*.py")
		for _, file := range files {
			found = append(found, kind+"/"+strings.TrimSuffix(filepath.Base(file), ".py"))
		}
	}
	assert.ElementsMatch(t, found, slices.Collect(maps.Keys(plugins)))
}

func TestPluginsUnderFaults(t *testing.T) {
	t.Parallel()
	for name, p := range plugins {
		t.Run(name, func(t *testing.T) {
			x := podCase(t)
			steps := x.recordRequests(step{}, nil, func() {
				answer, failure := p.call(x, args{"kubeconfig": x.proxied})
				require.Contains(t, answer, p.shows, failure)
			}).steps
			require.NotEmpty(t, steps)
			// The last request gets every fault, and those before it one permanent and one transient fault.
			for i, target := range steps {
				for _, f := range faults {
					if !f.signal && (i == len(steps)-1 || f.code == http.StatusGone || f.code == http.StatusInternalServerError) {
						p.checkFault(x, f, target)
					}
				}
			}
		})
	}
}

func (p plugin) checkFault(x *testCase, f fault, target step) {
	t, when, connection := x.t, fmt.Sprintf("%s at %s", f.name, target), args{"kubeconfig": x.proxied}
	if f.stalls {
		connection["request_timeout"] = 0.5
	}
	var answer, failure string
	seen := x.recordRequests(target, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if f.reachesServer {
			pass.ServeHTTP(httptest.NewRecorder(), r)
		}
		f.answer(w, r)
	}, func() { answer, failure = p.call(x, connection) })

	throttled := f.code == http.StatusTooManyRequests
	if hit := slices.Index(seen.steps, target); target.write && hit >= 0 && !throttled {
		assert.False(t, slices.ContainsFunc(seen.steps[hit+1:], step.isWrite), "%s: it was repeated: %v", when, seen.steps)
	}
	if failure == "" {
		assert.Contains(t, answer, p.shows, when)
		assert.False(t, f.stalls, when)
		return
	}
	assert.Empty(t, answer, when)
	assert.False(t, throttled || f.transient && !target.write, "%s must not fail it: %s", when, failure)
	assert.NotRegexp(t, "internal error|did not stop in time|%!", failure, when)
	if f.stalls {
		assert.Contains(t, failure, "request_timeout", when)
	}
	assert.Empty(t, x.files(x.Env["TMPDIR"]), when)
}

func TestPluginsInOneNamespace(t *testing.T) {
	x := podCase(t)
	x.Env["KUBECONFIG"] = x.ServiceAccountKubeconfig(`[{apiGroups: [""], resources: [pods, services], verbs: [list]}, {apiGroups: [""], resources: [pods/exec], verbs: [create]}]`)
	for name, p := range plugins {
		answer, failure := p.call(x, nil)
		assert.Contains(t, answer, p.shows, "%s: %s", name, failure)
	}
}

func TestPluginsSaveNoTokenInCheckMode(t *testing.T) {
	x := podCase(t)
	fresh := harness.Object(x.oidcUser(farFuture)).Text("auth-provider.config.id-token")
	x.web = x.serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"token_endpoint": "https://%s/token", "access_token": "a", "id_token": %q}`, r.Host, fresh)
	})
	expired, _ := x.kubeconfigFor(x.oidcUser(1), nil)
	before := harness.Object(expired).JSON()
	kubeconfig := x.WriteFile("expired", before)
	inventory := x.inventoryFile("k8s", "oidc", args{"kubeconfig": kubeconfig, "persist_config": true})
	const playbook = `
		- hosts: all
		  gather_facts: false
		  tasks:
		    - {name: module, ping: {}, ignore_errors: true, ignore_unreachable: true}
		    - debug: {msg: "{{ query('kubego.core.k8s', kind='Pod', namespace=ns, kubeconfig='expired', persist_config=true) | length }}"}
	`
	run := x.Playbook(playbook, "-i", inventory, "--check", "-e", "ansible_python_interpreter=/none").OK()
	assert.Equal(t, "failed", run.Task("module").Status, "the pod is reached, and has no Python")
	assert.Contains(t, run.Stderr, "were not saved")
	assert.Equal(t, before, x.ReadFile(kubeconfig))
	require.NoError(t, os.RemoveAll(filepath.Join(x.Dir, "cache")))
	x.Command("ansible-inventory", "-i", inventory, "--graph").OK()
	assert.Contains(t, x.ReadFile(kubeconfig), fresh)
}
