package k8s_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestScalarsAreReadAsKubectlReadsThem(t *testing.T) {
	h := harness.New(t)
	h.Apply(widgets(h))
	h.AwaitCRD(widgetResource(h))
	widget := "apiVersion: " + widgetVersion(h) + `
kind: Widget
metadata: {name: %s}
spec:
  op: =
  mode: 0644
  switch: on
  thousand: 1.0e+3
  half: 0.5
  day: 2024-01-02
  time: 2024-01-02T03:04:05Z
  big: 9007199254740993123
  on: key
  8080: key
  base: &base {a: 1}
  merged: {<<: *base, b: 2}
  script: |
    one
    ---
    two
`
	h.KubectlInput(fmt.Sprintf(widget, "theirs"), "create", "-f", "-")
	h.WriteFile("widget.yml", fmt.Sprintf(widget, "ours"))
	h.Vars["version"] = widgetVersion(h)
	res := play(h, `
		- {name: "converges: file", kubego.core.k8s: {src: widget.yml, apply: true}}
		- name: "converges: inline"
		  kubego.core.k8s: {api_version: "{{ version }}", kind: Widget, name: inline, definition: {spec: {big: 9007199254740993123, day: 2024-01-02}}}
	`)
	assert.Equal(t, h.Get(widgetResource(h), "theirs").Map("spec"), h.Get(widgetResource(h), "ours").Map("spec"))
	assert.Contains(t, warnings(res.Task("file")), "unquoted key")
	assert.Equal(t, "=", res.Task("file").Get("result.spec.op"))
	assert.Equal(t, `{"big":9007199254740993123,"day":"2024-01-02"}`, res.Task("inline").Map("result.spec").JSON())
}

// Ansible's to_yaml leaves such text unquoted, and kubectl would read numbers.
func TestFieldTypeDecidesANumberLikeScalar(t *testing.T) {
	h := harness.New(t)
	h.Vars["texts"] = map[string]string{"commit": "1234e56", "account": "012345678909", "answer": "y"}
	h.WriteFile("templates/app.j2", `
kind: ConfigMap
metadata: {name: app}
data: {{ texts | to_yaml }}
`+workload("Deployment", "web", "replicas: 0, revisionHistoryLimit: 1e1,", "image: nginx, env: [{name: A, value: 1234e56}, {name: B, value: n}], tty: y, resources: {limits: {memory: 129e6}}")+
		strings.Replace(widgets(h), "type: object,", "type: object, properties: {count: {type: integer}},", 1)+
		"---\n{apiVersion: "+widgetVersion(h)+", kind: Widget, metadata: {name: w}, count: 1e3, free: 1e3}")
	h.WriteFile("later.yml", "{apiVersion: "+widgetVersion(h)+", kind: Widget, metadata: {name: w}, count: 2e3, free: 2e3}")
	res := play(h, `
		- {name: "converges: app", kubego.core.k8s: {template: app.j2}}
	`)
	objects := harness.Object{"all": res.Task("app").Get("result.results.*.result")}
	assert.JSONEq(t, harness.Object{"commit": "1234e56", "account": "012345678909", "answer": "y"}.JSON(), objects.Map("all.0.data").JSON())
	assert.Equal(t, 10, objects.Get("all.1.spec.revisionHistoryLimit"))
	container := objects.Map("all.1.spec.template.spec.containers.0")
	assert.Equal(t, []any{"1234e56", "n"}, container.Get("env.*.value"))
	assert.Equal(t, []any{true, "129M"}, []any{container.Get("tty"), container.Get("resources.limits.memory")})
	assert.Equal(t, []any{1000, "1e3"}, []any{objects.Get("all.3.count"), objects.Get("all.3.free")})

	awaitOpenAPI(t, h, widgetVersion(h))
	later := h.Module("k8s", map[string]any{"src": "later.yml", "namespace": h.Namespace})
	assert.Equal(t, []any{2000, "2e3"}, []any{later.Get("result.count"), later.Get("result.free")})
}

// onEachAnsible is for what the action plugin does, which differs with Ansible's version.
func onEachAnsible(t *testing.T, test func(t *testing.T, h *harness.H)) {
	t.Parallel()
	for _, version := range harness.Ansibles() {
		t.Run(version, func(t *testing.T) {
			h := harness.New(t)
			h.Ansible = version
			test(t, h)
		})
	}
}

func TestSourceMayBeAURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); r.URL.Path != "/app.yml" || password != "url-marker" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, configMap("url"))
	}))
	t.Cleanup(server.Close)
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.Vars["base"] = strings.Replace(server.URL, "//", "//me:url-marker@", 1)
		res := play(h, `
		- {name: url, kubego.core.k8s: {src: "{{ base }}/app.yml"}}
		- {name: "fails: missing", kubego.core.k8s: {src: "{{ base }}/other.yml"}}
		`)
		assert.Equal(t, []string{"url"}, names(h, "configmaps"))
		assert.Contains(t, res.Task("missing").Msg(), "/other.yml: the server answered 404")
		assert.NotContains(t, res.Task("missing").JSON(), "url-marker")
	})
}

func TestVaultedSources(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "open sesame")
		h.Command("ansible-vault", "encrypt", h.WriteFile("files/vaulted.yml", configMap("vaulted")), h.WriteFile("files/folder/inner.yml", configMap("inner")),
			h.WriteFile("files/kubeconfig", h.Admin.Kubeconfig()), h.WriteFile("value", "inline secret")).OK()
		h.WriteFile("inline.yml", "inline: !vault |\n  "+strings.ReplaceAll(h.ReadFile("value"), "\n", "\n  "))
		res := play(h, `
		- ansible.builtin.include_vars: inline.yml
		- {name: vaulted, kubego.core.k8s: {src: vaulted.yml, kubeconfig: kubeconfig}, environment: {KUBECONFIG: /nonexistent}}
		- {name: vaulted in a folder, kubego.core.k8s: {src: folder}}
		- {name: inline vault, kubego.core.k8s: {kind: ConfigMap, name: inline, definition: {data: {a: "{{ inline }}", b: 2024-01-02, c: "syslog.LOG_USER $HOME '\u0085\U0001F600", __ansible_type: x}}},
		   vars: {ansible_syslog_facility: LOG_LOCAL0}}
		`)
		assert.Equal(t, []string{"inline", "inner", "vaulted"}, names(h, "configmaps"))
		assert.JSONEq(t, `{"a": "inline secret", "b": "2024-01-02", "c": "syslog.LOG_USER $HOME '\u0085😀", "__ansible_type_": "x"}`, res.Task("inline vault").Map("result.data").JSON())
	})
}

func TestTemplates(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.Vars["who"] = "world"
		h.WriteFile("templates/plain.j2", "\ufeff# {{ ansible_managed }}\r\nkind: ConfigMap\r\nmetadata: {name: plain}\r\n{% include 'part.j2' %}\r\n")
		h.WriteFile("templates/part.j2", `data: {hello: "{{ who }}\n"}`)
		h.WriteFile("templates/square.j2", "kind: ConfigMap\nmetadata: {name: square}\n  <% if true %>\ndata: {hello: '[[ who ]] {{ kept }}'}\n  <% endif %>\n")
		h.WriteFile("templates/empty.j2", "{% if false %}\nkind: ConfigMap\n{% endif %}\n")
		h.WriteFile("templates/undefined.j2", "kind: {{ nonesuch }}\n")
		res := play(h, `
		- name: templates
		  kubego.core.k8s:
		    template:
		      - plain.j2
		      - {path: square.j2, variable_start_string: "[[", variable_end_string: "]]", block_start_string: "<%", block_end_string: "%>", lstrip_blocks: true}
		- {name: renders to nothing, kubego.core.k8s: {template: empty.j2, kind: ConfigMap, name: plain, state: absent}}
		- {name: "fails: undefined", kubego.core.k8s: {template: undefined.j2}}
		- {name: "fails: setting", kubego.core.k8s: {template: {path: plain.j2, trim: true}}}
		- {name: "fails: missing src", kubego.core.k8s: {src: missing.yml}}
		`)
		assert.Equal(t, []string{"plain", "square"}, names(h, "configmaps"))
		assert.Equal(t, []any{"world\n", "world {{ kept }}"}, res.Task("templates").Get("result.results.*.result.data.hello"))
		assert.False(t, res.Task("renders to nothing").Changed())
		assert.Regexp(t, "(?s)undefined.j2.*nonesuch", res.Task("undefined").Msg())
		assert.Contains(t, res.Task("setting").Msg(), "no setting trim")
		assert.Contains(t, res.Task("missing src").Msg(), "missing.yml: no such file")
	})
}

func TestSyntaxErrorComesBeforeAnyWrite(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("broken.yml", configMap("unwritten")+"---\nkind: ConfigMap\nmetadata:\n\tname: tab\n")
	assert.Contains(t, fails(t, h, "src: broken.yml").Msg(), "broken.yml, document 2: line 6")
	assert.Empty(t, names(h, "configmaps"))
}

func TestDefinitionMayMixTextAndLists(t *testing.T) {
	h := harness.New(t)
	assert.False(t, succeeds(t, h, `definition: ""`).Changed())
	succeeds(t, h, `definition: [
		"---\n# empty\n---\n{kind: ConfigMap, metadata: {name: text}}",
		{kind: List, items: [{kind: ConfigMap, metadata: {name: listed}}]},
		{kind: ConfigMapList, items: [{metadata: {name: typed}}]},
		null]`)
	assert.Equal(t, []string{"listed", "text", "typed"}, names(h, "configmaps"))
}

func TestSavedKubectlOutput(t *testing.T) {
	h := harness.New(t)
	h.Apply(configMap("app") + workload("Deployment", "web", "replicas: 0,", "image: nginx"))
	h.WriteFile("saved.yml", h.Kubectl("get", "configmap/app", "deployment/web", "-o", "yaml", "--show-managed-fields"))
	res := play(h, `
		- {name: same, kubego.core.k8s: {src: saved.yml}}
		- {name: edit, kubego.core.k8s: {kind: ConfigMap, name: app, definition: {data: {a: "2"}}}}
		- {name: "converges: back", kubego.core.k8s: {src: saved.yml}}
		- {name: "converges: delete", kubego.core.k8s: {src: saved.yml, state: absent}}
		- {name: "converges: restore", kubego.core.k8s: {src: saved.yml, apply: true, server_side_apply: {field_manager: test}}}
	`)
	assert.False(t, res.Task("same").Changed())
	assert.Equal(t, "1", h.Get("configmap", "app").Get("data.a"))
}
