package plugins

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestKustomizeLookup(t *testing.T) {
	onBothVersions(t, harness.New, func(t *testing.T, h *harness.H) {
		h.WriteFile("base/kustomization.yaml", "resources: [objects.yml]\nconfigMapGenerator: [{name: app, literals: ['sum={{ 6 * 7 }}']}]\n")
		h.WriteFile("base/objects.yml", "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}\n")
		overlay := h.WriteFile("files/overlay/kustomization.yaml", "\ufeffresources: [../../base]\r\nnamePrefix: new-\r\n")
		h.WriteFile("outside/kustomization.yaml", "resources: [../base/objects.yml]\n")
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		h.WriteFile("remote/kustomization.yaml", "resources: ['"+server.URL+"/app.yaml?private_token=a-long-token-marker']")
		h.Vars = map[string]any{"kubectl": h.Tool("cluster", "kubectl")}
		res := h.Play(`
			- set_fact: {built: "{{ lookup('kubego.core.kustomize', dir='overlay') }}"}
			- name: apply
			  kubego.core.k8s: {definition: "{{ built }}", namespace: "{{ ns }}"}
			- name: texts
			  debug:
			    msg:
			    - "{{ built }}"
			    - "{{ lookup('kubernetes.core.kustomize', dir='files/overlay', binary_path=kubectl) }}"
			    - "{{ lookup('community.kubernetes.kustomize', dir='overlay', opt_dirs=['base']) }}"
			- name: "fails: no folder"
			  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='nowhere') }}"}
			- name: "fails: a file outside"
			  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='outside') }}"}
			- name: "fails: a missing download"
			  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='remote') }}"}
			- name: unrestricted
			  debug:
			    msg:
			    - "{{ lookup('kubego.core.kustomize', dir='outside', load_restrictor='LoadRestrictionsNone') }}"
			    - "{{ lookup('kubego.core.kustomize', dir='outside', load_restrictor='LoadRestrictionsNone', binary_path=kubectl) }}"
			- name: "fails: no such restrictor"
			  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='outside', load_restrictor='none') }}"}
		`)
		unrestricted := res.Task("unrestricted").Strings("msg")
		assert.Contains(t, unrestricted[0], "kind: Service")
		assert.Equal(t, unrestricted[1], unrestricted[0])
		assert.Contains(t, res.Task("no such restrictor").Msg(), "LoadRestrictionsNone")
		witness := h.Kubectl("kustomize", filepath.Dir(overlay))
		for _, text := range res.Task("texts").Strings("msg") {
			assert.Equal(t, strings.TrimSpace(witness), strings.TrimSpace(text))
		}
		assert.Len(t, res.Task("texts").Strings("msg"), 3)
		assert.Equal(t, "{{ 6 * 7 }}", res.Task("apply").Get("result.results.0.result.data.sum"))
		assert.NotNil(t, h.Get("service", "new-web"))
		assert.Contains(t, res.Stderr, "opt_dirs holds neither")
		assert.Contains(t, res.Task("no folder").Msg(), "kustomize command failed for nowhere")
		assert.Contains(t, res.Task("a file outside").Msg(), "is not in or below")
		assert.Contains(t, res.Task("a missing download").Msg(), "app.yaml")
		assert.NotContains(t, res.Output, "token-marker")
	})
}

func TestKustomizeLookupRunsTheUsersProgram(t *testing.T) {
	onBothVersions(t, harness.Offline, func(t *testing.T, h *harness.H) {
		h.WriteFile("my tools/kustomize", "#!/bin/sh\nsleep 2 >/dev/null &\nprintf '[%s]' \"$@\" \"$COLOUR\"\n")
		h.Vars = map[string]any{"kubectl": h.Tool("cluster", "kubectl")}
		res := h.Play(`
			- name: own program
			  debug:
			    msg:
			    - "{{ lookup('kubego.core.kustomize', dir='a; b', binary_path='my tools/kustomize', enable_helm=true, environment={'COLOUR': 'light green'}) }}"
			    - "{{ lookup('kubego.core.kustomize', dir='--help', opt_dirs=['my tools'], environment='A=1 COLOUR=red,blue') }}"
			- name: "fails: the program fails"
			  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='nowhere', binary_path=kubectl) }}"}
			- name: "fails: no program"
			  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='base', binary_path='/nowhere/kustomize') }}"}
		`)
		assert.Equal(t, []string{"[build][a; b][--enable-helm][light green]", "[build][./--help][red,blue]"}, res.Task("own program").Strings("msg"))
		assert.Contains(t, res.Task("the program fails").Msg(), "not a valid directory")
		assert.Contains(t, res.Task("no program").Msg(), "/nowhere/kustomize")
	})
}

func TestKustomizeKeepsOnlyTheEndOfAProgramsErrors(t *testing.T) {
	h := harness.Offline(t)
	noisy := h.WriteFile("noisy", "#!/bin/sh\nyes complaint | head -c 3000000 >&2; echo the cause >&2; exit 1\n")
	run := h.Command(binary(h)+"-helm", "kustomize-lookup", h.WriteFile("options", fmt.Sprintf(`{"binary_path": %q}`, noisy)))
	assert.Less(t, len(run.Stdout), 20_000)
	assert.Contains(t, run.Stdout, "the cause")
}

func TestKustomizeRendersChartsWithoutHelm(t *testing.T) {
	h := harness.Offline(t)
	for _, chart := range []string{"site/charts/local", "source/remote"} {
		h.WriteFile(chart+"/Chart.yaml", "apiVersion: v2\nversion: 1.0.0\nname: "+filepath.Base(chart)+"\n")
		h.WriteFile(chart+"/values.yaml", "colour: red\n")
		h.WriteFile(chart+"/templates/map.yaml",
			"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  colour: {{ .Values.colour }}\n")
	}
	repository := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(h.Dir, "repository"))))
	defer repository.Close()
	helm := h.Tool("helm3", "helm")
	h.Command(helm, "package", "source/remote", "--destination", "repository").OK()
	h.Command(helm, "repo", "index", "repository").OK()
	h.WriteFile("site/kustomization.yaml", `
helmCharts:
- {name: local, releaseName: one, valuesInline: {colour: green}}
- {name: remote, releaseName: two, version: 1.0.0, namespace: shop, includeCRDs: true, repo: "`+repository.URL+`"}
`)
	h.WriteFile("broken/kustomization.yaml", "helmCharts: [{name: nonesuch, repo: '"+repository.URL+"'}]")
	res := h.Play(`
		- name: built
		  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='site', enable_helm=true) }}"}
		- name: "fails: not enabled"
		  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='site') }}"}
		- name: "fails: no such chart"
		  debug: {msg: "{{ lookup('kubego.core.kustomize', dir='broken', enable_helm=true) }}"}
	`)
	built := res.Task("built").Msg()
	assert.Contains(t, built, "colour: green")
	assert.Contains(t, built, "colour: red")
	witness := h.Command(h.Tool("cluster", "kubectl"), "kustomize", "site", "--enable-helm", "--helm-command", helm).OK()
	assert.Equal(t, witness.Stdout, built)
	assert.Contains(t, res.Task("not enabled").Msg(), "enable_helm=true")
	assert.Regexp(t, `"nonesuch" .*not found in \S+$`, res.Task("no such chart").Msg())
}

func TestKustomizeLimits(t *testing.T) {
	h := harness.Offline(t)
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for chunk := []byte(strings.Repeat("# more\n", 1<<14)); r.Context().Err() == nil && r.URL.Path == "/app.yml"; {
			_, _ = w.Write(chunk)
		}
	}))
	defer endless.Close()
	laughs := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\na0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 14; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	h.WriteFile("laughs/object.yml", laughs)
	require.NoError(t, os.Truncate(h.WriteFile("huge/object.yml", ""), 8<<30))
	for folder, resource := range map[string]string{"laughs": "object.yml", "huge": "object.yml", "download": endless.URL + "/app.yml"} {
		h.WriteFile(folder+"/kustomization.yaml", "resources: ['"+resource+"']")
	}
	for options, refusal := range map[string]string{
		`{"dir": "laughs"}`: "object.yml.* aliases expand past the limit", `{"dir": "huge"}`: "object.yml.* limit of 64 MiB",
		`{"dir": "download"}`: "app.yml.* limit of 64 MiB", `{"binary_path": "yes"}`: "its output.* limit of 64 MiB",
	} {
		run := h.Command("sh", "-c", `ulimit -d 1048576 && exec "$@"`, "sh", binary(h)+"-helm", "kustomize-lookup", h.WriteFile("options", options))
		assert.Regexp(t, refusal, run.Stdout, "%.200s", run.Stderr)
	}
}
