package helm

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestChartsAndValuesInARole(t *testing.T) {
	h := harness.New(t)
	from := func(place string) files {
		return with(app, files{"templates/place.yaml": configMap("place", "chart: "+place)})
	}
	write(t, h, "roles/shop/files/app", from("role"))
	write(t, h, "roles/shop/files/both", from("role"))
	write(t, h, "both", from("playbook"))
	write(t, h, "roles/shop/files/shelf/app", from("role"))
	h.WriteFile("roles/shop/files/no/chart/values.yml", "{}")
	helm3(h, "package", "roles/shop/files/app", "-d", "roles/shop/files")
	h.Env["HELM_REPOSITORY_CONFIG"] = h.WriteFile("repositories.yaml", "repositories: [{name: shelf, url: "+emptyRepository(t)+"}]")
	for name, text := range (files{
		"roles/shop/files/plain.yml": "plain: role", "roles/shop/files/both.yml": "both: role", "both.yml": "both: playbook",
		"roles/shop/files/secret.yml": "password: " + marker, "beside.yml": "beside: decrypted", "absolute.yml": "absolute: decrypted",
		"roles/shop/files/broken.yml": "password: [" + marker,
	}) {
		h.WriteFile(name, text+"\n")
	}
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
	h.Command("ansible-vault", "encrypt", "roles/shop/files/secret.yml", "roles/shop/files/broken.yml", "beside.yml", "absolute.yml").OK()
	h.WriteFile("roles/shop/tasks/main.yml", strings.ReplaceAll(`
		- name: install
		  kubego.core.helm:
		    name: shop
		    namespace: "{{ ns }}"
		    chart_ref: app
		    values_files: [plain.yml, ./both.yml, secret.yml, beside.yml, "{{ playbook_dir }}/absolute.yml"]
		- {name: dotted, kubego.core.helm_template: {chart_ref: ./app, values_files: "plain.yml,both.yml"}}
		- {name: archive, kubego.core.helm_template: {chart_ref: app-0.1.0.tgz}}
		- {name: both, kubego.core.helm_template: {chart_ref: both}}
		- {name: repository, kubego.core.helm_template: {chart_ref: shelf/app}, ignore_errors: true}
		- {name: no chart, kubego.core.helm_template: {chart_ref: no/chart}, ignore_errors: true}
		- {name: no values, kubego.core.helm_template: {chart_ref: app, values_files: [missing.yml]}, ignore_errors: true}
		- {name: broken, kubego.core.helm_template: {chart_ref: app, values_files: [broken.yml]}, ignore_errors: true}
	`, "\t", ""))
	run := h.Playbook(`[{hosts: localhost, gather_facts: false, roles: [shop]}]`).OK()

	assert.Equal(t, args{"plain": "role", "both": "playbook", "password": marker, "beside": "decrypted", "absolute": "decrypted"},
		run.Task("install").Get("status.values"))
	assert.Equal(t, "role", h.Get("configmap", "place").Get("data.chart"))
	assert.Contains(t, run.Task("dotted").Text("stdout"), `\"plain\":\"role\"`)
	assert.Contains(t, run.Task("archive").Text("stdout"), "chart: role")
	assert.Contains(t, run.Task("both").Text("stdout"), "chart: playbook")
	assert.Contains(t, failure(t, run.Task("repository")), `chart "app" matching "*" not found`)
	assert.Contains(t, failure(t, run.Task("no chart")), "repo no not found")
	assert.Contains(t, failure(t, run.Task("no values")), "values file missing.yml")
	assert.Contains(t, failure(t, run.Task("broken")), "broken.yml")
	assert.NotContains(t, run.Task("broken").JSON(), marker)
}

func emptyRepository(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("apiVersion: v1\nentries: {}\n"))
	}))
	t.Cleanup(server.Close)
	return server.URL
}
