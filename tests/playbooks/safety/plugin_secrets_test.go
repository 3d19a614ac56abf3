package safety

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// writePrivateFile writes a file of the user's own, which may hold credentials.
func (w *testEnv) writePrivateFile(name, text string) string {
	path := w.WriteFile(name, text)
	require.NoError(w.t, os.Chmod(path, 0o600))
	return path
}

func (w *testEnv) inventoryFile(plugin, name string, connection args) string {
	return w.writePrivateFile(name+"/k8s.yml", fmt.Sprintf(
		"plugin: kubego.core.%s\nobject_types: [pods]\ncache: true\ncache_plugin: jsonfile\ncache_connection: %s/cache\nconnections:\n- %s\n",
		plugin, w.Dir, harness.Object(merged(connection, args{"name": name, "namespaces": []string{w.Namespace}})).JSON()))
}

// hostVariables are the ways of handing the connection a credential without an inventory file.
func (x *testCase) hostVariables() map[string]args {
	oidc, server := x.kubeconfigFor(x.oidcUser(farFuture), nil)
	flags := func(words string) args { return args{"ansible_kubectl_extra_args": words} }
	return map[string]args{
		"token":        {"ansible_kubectl_token": passwordMarker},
		"password":     {"ansible_kubectl_username": "someone", "ansible_kubectl_password": passwordMarker},
		"kubeconfig":   {"ansible_kubectl_kubeconfig": oidc},
		"server":       {"ansible_kubectl_server": withPassword(server)},
		"tokenFlag":    flags("--token " + passwordMarker),
		"passwordFlag": flags("--username=someone --password=" + passwordMarker),
		"serverFlag":   flags("-s " + withPassword(server)),
		"badQuotes":    flags("'--token " + passwordMarker + "'"),
		"badFlag":      flags("--token:" + passwordMarker),
	}
}

// pluginPlaybook has a task for each way of each lookup. Their options are variables, because Ansible
// quotes the lines of a task that fails.
func pluginPlaybook(lookups map[string]map[string]args) string {
	tasks := []args{{"name": "groups", "debug": args{"msg": "{{ groups }}"}}}
	for lookup, ways := range lookups {
		for way := range ways {
			query := fmt.Sprintf("{{ query('kubego.core.%s', **lookups[%[1]q][%q]) | length }}", lookup, way)
			tasks = append(tasks, args{"name": "lookup/" + lookup + ": " + way, "debug": args{"msg": query}})
		}
	}
	play := func(hosts string, tasks ...args) string {
		return "- " + harness.Object{"hosts": hosts, "gather_facts": false, "ignore_errors": true, "ignore_unreachable": true, "tasks": tasks}.JSON() + "\n"
	}
	return play("localhost", tasks...) + play("static", args{"name": "connection/kubectl", "raw": "echo ran"})
}

func TestPluginsKeepCredentialsSecret(t *testing.T) {
	x := podCase(t)
	x.Env["KUBECONFIG"] = x.proxied
	ways, hosts := x.credentials(), x.hostVariables()
	delete(ways, "the scenario's own")
	lookups := map[string]map[string]args{"k8s": {}, "kustomize": x.kustomizations()}
	for name, way := range ways {
		lookups["k8s"][name] = merged(way, args{"kind": "Pod", "namespace": x.Namespace})
	}
	playbook := pluginPlaybook(lookups)
	var clusters, sources []string
	for name := range plugins {
		if plugin, is := strings.CutPrefix(name, "inventory/"); is {
			clusters, sources = append(clusters, plugin), append(sources, "-i", x.inventoryFile(plugin, plugin, ways["api_key"]))
		} else if name != script {
			assert.Contains(t, playbook, `"name":"`+name)
		}
	}
	// The inventory plugins share all their code, so one is enough for the other credentials.
	for i, name := range slices.Sorted(maps.Keys(ways)) {
		cluster := fmt.Sprint("cluster", i)
		if strings.HasPrefix(name, "bad ") {
			cluster = "bad" + cluster
		}
		file := x.inventoryFile("k8s", cluster, ways[name])
		clusters, sources = append(clusters, cluster), append(sources, "-i", file)
		hosts[cluster+"-entry"] = args{"ansible_kubectl_inventory_source": file}
	}
	clusters, sources = append(clusters, "script"), append(sources, "-i", x.binary("kubego"))
	x.Env["KUBEGO_INVENTORY_CONFIG"] = x.writePrivateFile("script.yml", harness.Object(x.inventoryOf(merged(ways["a kubeconfig's OIDC"], args{"name": "script"}))).JSON())
	static := x.writePrivateFile("hosts.json", harness.Object{"static": args{"hosts": hosts, "vars": args{
		"ansible_connection": "kubego.core.kubectl", "ansible_kubectl_namespace": x.Namespace, "ansible_kubectl_pod": x.id, "ansible_kubectl_container": "main",
	}}}.JSON())
	variables := x.writePrivateFile("variables.json", harness.Object{"lookups": lookups}.JSON())

	play := func(when string, works bool) {
		run := x.Playbook(playbook, slices.Concat(sources, []string{"-vvvv", "-i", static, "-e", "@" + variables})...)
		assert.Empty(t, findAny(run.Output), when)
		assertOutcome := func(way string, succeeded bool, msg string) {
			assert.Equal(t, works && !strings.HasPrefix(way, "bad"), succeeded, "%s, %s: %s", way, when, msg)
		}
		for lookup, ways := range lookups {
			for way := range ways {
				result := run.Task("lookup/" + lookup + ": " + way)
				assertOutcome(way, !result.Failed(), result.Msg())
			}
		}
		for _, cluster := range clusters {
			assertOutcome(cluster, run.Task("groups").Has("msg."+cluster+".0"), run.Stderr)
		}
		assert.Contains(t, run.Stderr, "Unable to parse", when)
		for host := range hosts {
			result := run.TaskOn(host, "connection/kubectl")
			assertOutcome(host, result.Get("stdout") == "ran\n", result.Msg())
		}
	}
	elsewhere := x.serve(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		assert.Empty(t, findAny(string(request)), "it was sent on to another server")
		harness.Answer(w, http.StatusNotFound)
	})
	x.withFault(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Header.Get("Authorization") == "" {
			pass.ServeHTTP(w, r)
		} else {
			http.Redirect(w, r, elsewhere+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		}
	}, func() { play("redirected", false) })
	x.withFault(echoRefusal, func() { play("refused", false) })
	// The failures must have left nothing in the cache.
	x.withFault(x.assertNoSecretsExposed, func() { play("accepted", true) })

	listed := x.Command("ansible-inventory", append(sources, "--list", "-vvvv")...).OK()
	assert.Contains(t, listed.Stdout, x.id+"_main")
	assert.Empty(t, findAny(listed.Output))
	assert.NotEmpty(t, x.files(filepath.Join(x.Dir, "cache")))
	x.assertNoSecretsOnDisk([]string{"k8s.yml", "script.yml", "hosts.json", "variables.json", "kustomization.yaml"}, "at the end")
}
