package helm

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func plugin(name, version, hook string) files {
	return files{"plugin.yaml": "name: " + name + "\nversion: " + version + "\ndescription: A test\ncommand: echo " + version +
		"\nhooks: {install: '" + hook + "', update: '" + hook + "', delete: 'echo bye'}\n"}
}

// commitPlugin adds a tagged version of the plugin "cloned" to the git repository origin, which the variable git names.
func commitPlugin(h *harness.H, version, hook string) {
	h.WriteFile("origin/plugin.yaml", plugin("cloned", version, hook)["plugin.yaml"])
	h.Command("sh", "-ec", `cd origin; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm "$0"
		git tag "v$0"; git update-server-info`, version).OK()
	h.Vars["git"] = "file://" + h.Dir + "/origin"
}

func TestPluginsFromEachKindOfSource(t *testing.T) {
	h := harness.Offline(t)
	commitPlugin(h, "1.0.0", "true")
	commitPlugin(h, "1.1.0", "echo hooked $HELM_PLUGIN_NAME")
	commitPlugin(h, "2.0.0", "true")
	write(t, h, "linked", plugin("linked", "0.1.0", "true"))
	write(t, h, "packed", plugin("packed", "0.1.0", "true"))
	h.Command("tar", "-czf", "packed.tgz", "packed").OK()
	h.Vars["web"] = serve(t, http.FileServer(http.Dir(h.Dir)))
	before := tree(t, h.Home)
	h.Env["PATH"] = h.Path()
	ok(t, h.Module("helm_plugin", with(checkMode, args{"plugin_path": h.Vars["git"]})))
	assert.Equal(t, before, tree(t, h.Home))

	res := h.Play(`
		- {name: "converges: folder", kubego.core.helm_plugin: {plugin_path: ./linked}}
		- {name: "converges: archive", kubego.core.helm_plugin: {plugin_path: "{{ web }}/packed.tgz"}}
		- {name: local archive, kubego.core.helm_plugin: {plugin_path: packed.tgz}}
		- {name: "converges: tag", kubego.core.helm_plugin: {plugin_path: "{{ git }}", plugin_version: v1.0.0}}
		- {name: "converges: constraint", kubego.core.helm_plugin: {plugin_path: "{{ git }}", plugin_version: ^1.1}}
		- {name: list, kubego.core.helm_plugin_info: {}}
		- {name: "converges: latest", kubego.core.helm_plugin: {plugin_name: cloned, state: latest}}
		- {name: one, kubego.core.helm_plugin_info: {plugin_name: cloned}}
		- {name: "converges: remove", kubego.core.helm_plugin: {plugin_name: linked, state: absent}}
		- {name: "fails: version", kubego.core.helm_plugin: {plugin_path: "{{ git }}", plugin_version: v9.0.0}}
		- {name: "fails: source", kubego.core.helm_plugin: {plugin_name: packed, state: latest}}
		- {name: "fails: empty", kubego.core.helm_plugin: {plugin_path: ""}}
		- {name: "fails: verify", kubego.core.helm_plugin: {plugin_path: ./linked, verify: true}}
	`)
	t.Run("the same plugin from another source is no change", func(t *testing.T) {
		assert.False(t, res.Task("local archive").Changed())
	})
	t.Run("a hook prints to stdout", func(t *testing.T) {
		assert.Equal(t, "hooked cloned\nInstalled plugin: cloned\n", res.Task("constraint").Get("stdout"))
	})
	t.Run("helm_plugin_info lists the versions", func(t *testing.T) {
		assert.Equal(t, []string{"1.1.0", "0.1.0", "0.1.0"}, res.Task("list").Strings("plugin_list.*.version"))
		assert.False(t, res.Task("list").Changed())
		assert.Equal(t, []string{"2.0.0"}, res.Task("one").Strings("plugin_list.*.version"))
	})
	t.Run("removing a link keeps its folder", func(t *testing.T) {
		assert.FileExists(t, filepath.Join(h.Dir, "linked", "plugin.yaml"))
	})
	t.Run("a refusal says why", func(t *testing.T) {
		assert.Contains(t, res.Task("version").Msg(), `"v9.0.0" does not exist`)
		assert.Contains(t, res.Task("source").Msg(), "did not come from git")
		assert.Contains(t, res.Task("verify").Msg(), "Helm 4")
		assert.Contains(t, res.Task("empty").Msg(), "plugin_path is empty")
	})
}

func TestAFailedHookPutsThePluginBack(t *testing.T) {
	h := harness.Offline(t)
	h.Env["PATH"] = h.Path()
	commitPlugin(h, "2.0.0", "true")
	ok(t, h.Module("helm_plugin", args{"plugin_path": h.Vars["git"]}))
	commitPlugin(h, "3.0.0", "echo no network >&2; exit 1")
	for _, arguments := range []args{{"plugin_name": "cloned", "state": "latest"}, {"plugin_path": h.Vars["git"], "plugin_version": "v3.0.0"}} {
		assert.Contains(t, failure(t, h.Module("helm_plugin", arguments)), "no network")
	}
	assert.Equal(t, "2.0.0\n", helm3(h, "cloned"))
}

func TestAPluginFromAPrivateGitServer(t *testing.T) {
	h := harness.Offline(t)
	commitPlugin(h, "1.0.0", "true")
	commitPlugin(h, "1.1.0", "true")
	h.Vars["git"] = strings.Replace(servePrivately(t, h, http.FileServer(http.Dir(h.Dir))), "//", "//deploy:"+marker+"@", 1) + "/origin/.git"
	h.Env["GIT_SSL_CAINFO"] = filepath.Join(h.Dir, "ca.pem")
	h.Command("git", "config", "--global", "credential.helper", "store").OK()
	res := h.Play(`[{name: "converges: private", kubego.core.helm_plugin: {plugin_path: "{{ git }}", plugin_version: v1.1.0}}]`, "-vvv")
	assert.NotContains(t, res.Output+fmt.Sprint(tree(t, h.Home)), marker)
	assert.Contains(t, failure(t, h.Module("helm_plugin", args{"plugin_path": h.Vars["git"], "plugin_version": "v1.0.0"})), "needs git")
}

func TestGitKeepsToItsOwnRepository(t *testing.T) {
	h := harness.Offline(t)
	write(t, h, "origin", plugin("cloned", "1.0.0", "true"))
	h.Env["PATH"] = h.Path()
	h.Command("sh", "-ec", "cd origin; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm one; git update-server-info").OK()
	moved := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"), "the password followed a redirect")
		http.FileServer(http.Dir(h.Dir)).ServeHTTP(w, r)
	}))
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, moved+r.URL.RequestURI(), http.StatusFound)
	}))
	install := func(remote string) *harness.Result { return h.Module("helm_plugin", args{"plugin_path": remote}) }
	for want, remote := range map[string]string{
		"written %2F":             strings.Replace(address, "//", "//deploy:"+marker+"/more@", 1),
		"only in an http or http": "ssh://deploy:" + marker + "@" + hostOf(address),
	} {
		refused := install(remote)
		assert.Contains(t, failure(t, refused), want)
		assert.NotContains(t, refused.JSON(), marker)
	}
	ok(t, install(strings.Replace(address, "//", "//deploy:"+marker+"@", 1)+"/origin/.git"))

	h.Env["GIT_DIR"] = h.Dir + "/origin/.git"
	assert.False(t, ok(t, h.Module("helm_plugin", args{"plugin_name": "cloned", "state": "latest"})).Changed())
}

func TestDownloaderPlugins(t *testing.T) {
	h := harness.Offline(t)
	publish(t, h, app)
	h.WriteFile("repo/values.yml", "colour: fetched\n")
	write(t, h, "shelf", files{
		"plugin.yaml": "name: shelf\nversion: 0.1.0\ndownloaders: [{command: get, protocols: [shelf]}]\n",
		"get":         "#!/bin/sh\ncat \"" + h.Dir + "/repo/${4##*/}\" && case $4 in *.yml) echo \"helm: $($HELM_BIN version --short)\"; esac\n",
	})
	write(t, h, "top", files{"Chart.yaml": chartYAML("top", "0.1.0") + "dependencies: [{name: app, version: 0.1.0, repository: 'shelf://bucket'}]\n"})
	h.Env["PATH"] = filepath.Dir(h.Tool("helm3", "helm")) + string(os.PathListSeparator) + h.Path()
	res := h.Play(`
		- {name: plugin, kubego.core.helm_plugin: {plugin_path: ./shelf}}
		- {name: "converges: repository", kubego.core.helm_repository: {name: shelf, url: "shelf://bucket"}}
		- {name: render, kubego.core.helm_template: {chart_ref: shelf/app, values_files: ["shelf://bucket/values.yml"]}}
		- {name: dependency, kubego.core.helm_template: {chart_ref: ./top, dependency_update: true}}
		- {name: "fails: missing", kubego.core.helm_template: {chart_ref: "shelf://bucket/nope.tgz"}}
		- {name: "fails: scheme", kubego.core.helm_template: {chart_ref: "box://bucket/app.tgz"}}
	`)
	assert.Contains(t, strings.ReplaceAll(res.Task("render").Text("stdout"), `\"`, ""), "colour:fetched,helm:v3.19")
	assert.Contains(t, res.Task("dependency").Text("stdout"), "top/charts/app")
	assert.Contains(t, res.Task("missing").Msg(), "No such file")
	assert.Contains(t, res.Task("scheme").Msg(), `no plugin serves the scheme "box"`)
}
