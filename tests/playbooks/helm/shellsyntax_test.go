package helm

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestQuotesAndFlagsInsideTheOptionsOfHelm(t *testing.T) {
	h := harness.New(t)
	write(t, h, "app", app)
	h.WriteFile("my values.yml", "size: file\n")
	h.WriteFile("my paint", "#!/bin/sh\nexec /bin/sed s/red/green/\n")
	t.Cleanup(func() { h.Kubectl("delete", "namespace", h.Namespace+"-new", "--ignore-not-found", "--wait=false") })
	res := h.Play(`
		- name: "converges: install"
		  kubego.core.helm:
		    name: '"shop"'
		    namespace: "{{ ns }}-new"
		    chart_ref: ./app
		    chart_version: "'>=0.1 <2' --create-namespace"
		    timeout: '"1m"'
		    post_renderer: '"./my paint"'
		    values_files: ['"my values.yml"']
		    set_values: [{value: 'notes."example\.com/team"=blue'}, {value: 'flags="-a 1 -b 2"'}, {value: "motd=it's"}]
		- name: "fails: flag"
		  kubego.core.helm: {name: shop, namespace: "{{ ns }}", chart_ref: ./app, chart_version: 0.1.0 --dry-run}
	`)
	assert.JSONEq(t, `{"colour": "green", "size": "file", "notes": {"example.com/team": "blue"}, "flags": "-a 1 -b 2", "motd": "it's"}`,
		h.Get("configmap", "shop", "-n", h.Namespace+"-new").Text("data.values"))
	assert.Empty(t, res.Task("install").Warnings())
	assert.Contains(t, res.Task("flag").Msg(), "use check_mode")
	assert.Nil(t, h.Get("configmap", "shop"))
}

func TestQuotesAndFlagsInsideTheOptionsOfHelmTemplate(t *testing.T) {
	h := harness.Offline(t)
	write(t, h, "my app", rendered)
	want := helm3(h, "template", "shop", "./my app", "-n", "web", "--skip-tests", "--kube-version", "v1.29.3", "--set", "version=true", "-s", "templates/facts.yaml")
	for _, arguments := range []args{
		{"chart_ref": `"./my app" --skip-tests`, "name": "shop -n web --kube-version=v1.29.3", "show_only": []string{"'templates/facts.yaml'"}},
		{"chart_ref": `shop './my app'`, "release_namespace": `"web"`, "kube_version": "v1.29.3", "show_only": []string{"templates/facts.yaml"}},
		{"chart_ref": "my app", "release_namespace": "web", "kube_version": "v1.29.3", "show_only": []string{"templates/facts.yaml"}},
	} {
		assert.Equal(t, want, ok(t, h.Module("helm_template", with(arguments, args{"set_values": []args{{"value": "version='true'"}}}))).Get("stdout"), arguments)
	}
}

func TestALoginInsideTheRepositoryURL(t *testing.T) {
	h := harness.Offline(t)
	folder := write(t, h, "repository", files{"README": ""})
	helm3(h, "package", write(t, h, "app", app), "-d", folder)
	helm3(h, "repo", "index", folder)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != marker {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(folder)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	result := ok(t, h.Module("helm_template", args{"chart_ref": "app", "chart_repo_url": server.URL + " --username me --password " + marker}))
	assert.Contains(t, result.Text("stdout"), "kind: ConfigMap")
	assert.NotContains(t, result.JSON(), marker)
}
