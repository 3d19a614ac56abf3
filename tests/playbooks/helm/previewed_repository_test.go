package helm

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func chartOfVersion(version string) files {
	return with(app, files{"Chart.yaml": chartYAML("app", version)})
}

// shelf serves a repository that later calls of publish leave as it is.
func shelf(t *testing.T, h *harness.H, version string) http.Handler {
	publish(t, h, chartOfVersion(version))
	folder := filepath.Join(h.Dir, "shelf-"+version)
	require.NoError(t, os.Rename(filepath.Join(h.Dir, "repo"), folder))
	return http.FileServer(http.Dir(folder))
}

func TestAPreviewSeesTheRepositoriesOfEarlierTasks(t *testing.T) {
	h := harness.New(t)
	public, private := serve(t, shelf(t, h, "1.0.0")), servePrivately(t, h, shelf(t, h, "2.0.0"))
	for _, name := range []string{"moved", "gone"} {
		ok(t, h.Module("helm_repository", args{"name": name, "url": public}))
	}
	ok(t, h.Module("helm_repository", args{"name": "growing", "url": serve(t, publish(t, h, chartOfVersion("3.0.0")))}))
	publish(t, h, chartOfVersion("3.1.0"))
	write(t, h, "umbrella", files{"Chart.yaml": chartYAML("umbrella", "0.1.0") + "dependencies: [{name: app, version: '*', repository: '@fresh'}]\n"})
	h.Vars["public"], h.Vars["private"], h.Vars["password"] = public, private, marker
	before := tree(t, h.Home)

	const tasks = `
		- name: add
		  kubego.core.helm_repository: &login {name: fresh, url: "{{ private }}", username: deploy, password: "{{ password }}", repo_ca_cert: ca.pem}
		- {name: again, kubego.core.helm_repository: *login}
		- {name: "fails: taken", kubego.core.helm_repository: {name: fresh, url: "{{ public }}"}}
		- {name: install, kubego.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: fresh/app}}
		- {name: pull, kubego.core.helm_pull: {chart_ref: "{{ private }}/app-2.0.0.tgz", destination: pulled}}
		- {name: dependency, kubego.core.helm_template: {chart_ref: ./umbrella, dependency_update: true}}
		- name: "fails: another file"
		  kubego.core.helm_template: {chart_ref: fresh/app}
		  environment: {HELM_REPOSITORY_CONFIG: other.yaml}
		- kubego.core.helm_repository: {<<: *login, name: moved, force_update: true}
		- {name: moved, kubego.core.helm: {name: moved, namespace: "{{ ns }}", chart_ref: moved/app}}
		- {name: remove, kubego.core.helm_repository: {name: gone, state: absent}}
		- {name: removed, kubego.core.helm_repository: {name: gone, state: absent}}
		- {name: "fails: gone", kubego.core.helm_template: {chart_ref: gone/app}}
		- kubego.core.helm: {name: none, namespace: "{{ ns }}", state: absent, update_repo_cache: true}
		- {name: updated, kubego.core.helm: {name: updated, namespace: "{{ ns }}", chart_ref: growing/app}}
	`
	for _, flags := range [][]string{{"--check"}, nil} {
		run := h.Play(tasks, flags...)
		for name, changed := range map[string]bool{"add": true, "again": false, "install": true, "pull": true, "remove": true, "removed": false} {
			assert.Equal(t, changed, run.Task(name).Changed(), "%s %s", name, flags)
		}
		for name, chart := range (files{"install": "app-2.0.0", "moved": "app-2.0.0", "updated": "app-3.1.0"}) {
			assert.Equal(t, chart, run.Task(name).Text("status.chart"), "%s %s", name, flags)
		}
		assert.Contains(t, run.Task("taken").Msg(), "already have a repository named fresh")
		assert.Contains(t, run.Task("dependency").Text("stdout"), "umbrella/charts/app/templates/config.yaml")
		assert.Contains(t, run.Task("another file").Msg(), "repo fresh not found")
		assert.Contains(t, run.Task("gone").Msg(), "repo gone not found")
		if flags != nil {
			assert.Equal(t, before, tree(t, h.Home))
			assert.NoDirExists(t, filepath.Join(h.Dir, "pulled"))
		}
	}
}

func TestARealChangeToARepositoryOverridesAPreviewedOne(t *testing.T) {
	h := harness.Offline(t)
	h.Vars["url"] = serve(t, publish(t, h, app))
	h.Play(`
		- kubego.core.helm_repository: {name: previewed, url: "{{ url }}"}
		- kubego.core.helm_repository: {name: undone, url: "{{ url }}"}
		- {kubego.core.helm_repository: {name: undone, state: absent}, check_mode: false}
		- {name: "fails: undone", kubego.core.helm_template: {chart_ref: undone/app}}
		- kubego.core.helm_repository: {name: real, state: absent}
		- {kubego.core.helm_repository: {name: real, url: "{{ url }}"}, check_mode: false}
		- kubego.core.helm_template: {chart_ref: real/app}
	`, "--check")
	assert.JSONEq(t, `[{"name": "real", "url": "`+h.Vars["url"].(string)+`"}]`, helm3(h, "repo", "list", "-o", "json"))
}

func TestAPreviewSeesTheRegistryLoginsOfEarlierTasks(t *testing.T) {
	h := harness.Offline(t)
	handler := registry(t, h)
	publish(t, h, app)
	helm3(h, "push", "repo/app-0.1.0.tgz", "oci://"+hostOf(serve(t, handler))+"/charts", "--plain-http")
	host := hostOf(servePrivately(t, h, handler))
	write(t, h, "umbrella", files{"Chart.yaml": chartYAML("umbrella", "0.1.0") + "dependencies: [{name: app, version: '*', repository: 'oci://" + host + "/charts'}]\n"})
	h.Vars["host"], h.Vars["password"], h.Env["SSL_CERT_FILE"] = host, marker, filepath.Join(h.Dir, "ca.pem")
	before := tree(t, h.Home)
	run := h.Play(`
		- kubego.core.helm_registry_auth: &login {host: "{{ host }}", username: deploy, password: "{{ password }}"}
		- {name: again, kubego.core.helm_registry_auth: *login}
		- kubego.core.helm_template: &chart {chart_ref: "oci://{{ host }}/charts/app"}
		- kubego.core.helm_template: {chart_ref: ./umbrella, dependency_update: true}
		- {name: logout, kubego.core.helm_registry_auth: {host: "{{ host }}", state: absent}}
		- {name: "fails: logged out", kubego.core.helm_template: *chart}
	`, "--check")
	assert.False(t, run.Task("again").Changed())
	assert.True(t, run.Task("logout").Changed())
	assert.Contains(t, run.Task("logged out").Msg(), "credential")
	assert.Equal(t, before, tree(t, h.Home))
}

func TestAPreviewOnAnotherHostGetsARepositoryButNoPassword(t *testing.T) {
	h := harness.New(t)
	charts := publish(t, h, app)
	server := h.StartSSHD("", "")
	h.Vars = with(h.Vars, with(server.Vars, args{"public": serve(t, charts), "private": servePrivately(t, h, charts), "password": marker, "kubeconfig": h.Kubeconfig}))
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", "plan.json"
	run := h.Play(`
		- kubego.core.helm_repository: {name: public, url: "{{ public }}"}
		- kubego.core.helm_repository: {name: private, url: "{{ private }}", username: deploy, password: "{{ password }}", insecure_skip_tls_verify: true}
		- {name: public, kubego.core.helm: {name: public, namespace: "{{ ns }}", chart_ref: public/app, kubeconfig: "{{ kubeconfig }}"}}
		- {name: private, kubego.core.helm: {name: private, namespace: "{{ ns }}", chart_ref: private/app, kubeconfig: "{{ kubeconfig }}"}}
	`, "--check")
	assert.Equal(t, "app-0.1.0", run.Task("public").Text("status.chart"))
	assert.Empty(t, run.Task("public").Warnings())
	assert.True(t, run.Task("private").Changed())
	assert.Contains(t, run.Task("private").JSON(), "The task is not previewed: chart private/app: an earlier task would store private")
	assert.Contains(t, h.ReadFile("plan.json"), "partial_report")
	assert.NoDirExists(t, filepath.Join(server.Home, ".config"))
}
