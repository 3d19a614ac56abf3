package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const volatile = `apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-volatile
  annotations:
    at: {{ now | quote }}
    second: {{ now | unixEpoch | quote }}
    revision: "{{ .Release.Revision }} {{ .Release.IsInstall }}"
    id: {{ uuidv4 }}
data:
  url: {{ printf "db://%s:%s@host-one/%s" (randAlpha 6) (randAlphaNum 16) (randAscii 8) | b64enc }}
`

var umbrella = with(app, files{
	"Chart.yaml":                         chartYAML("app", "0.1.0") + "dependencies: [{name: sub, version: 0.1.0, alias: db}]\n",
	"charts/sub/Chart.yaml":              chartYAML("sub", "0.1.0"),
	"charts/sub/values.yaml":             "size: 1\nunset: null\n",
	"charts/sub/templates/config.yaml":   configMap("{{ .Release.Name }}-sub", "size: '{{ .Values.size }}'\n  mode: one"),
	"charts/sub/templates/volatile.yaml": volatile,
	"charts/sub/templates/hook.yaml":     "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}-hook, annotations: {helm.sh/hook: post-upgrade}}\ndata: {step: one}\n",
})

func edited(chart files, name, from, to string) files {
	return with(chart, files{name: strings.Replace(chart[name], from, to, 1)})
}

// The helm program leaves no digest of the subcharts, so its releases show what rendering alone can tell.
func TestEditsWithoutAVersionBump(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "app", umbrella)
	ok(t, h.Module("helm", release(h, "ours", chart)))
	helm3(h, "install", "theirs", chart, "-n", h.Namespace)
	for _, name := range []string{"ours", "theirs"} {
		steady(t, h, "helm", release(h, name, chart))
	}
	helm3(h, "package", chart)
	steady(t, h, "helm", release(h, "ours", h.Dir+"/app-0.1.0.tgz"))

	for what, changed := range map[string]files{
		"a template":                edited(umbrella, "templates/config.yaml", "values:", "other:"),
		"the notes":                 edited(umbrella, "templates/NOTES.txt", "Hello", "Bye"),
		"a default":                 edited(umbrella, "values.yaml", "red", "blue"),
		"the app version":           edited(umbrella, "Chart.yaml", "'1.0'", "'1.1'"),
		"a subchart's template":     edited(umbrella, "charts/sub/templates/config.yaml", "mode: one", "mode: two"),
		"a subchart's default":      edited(umbrella, "charts/sub/values.yaml", "1", "2"),
		"a subchart's hook":         edited(umbrella, "charts/sub/templates/hook.yaml", "step: one", "step: two"),
		"text between random parts": edited(umbrella, "charts/sub/templates/volatile.yaml", "host-one", "host-two"),
		"a password's length":       edited(umbrella, "charts/sub/templates/volatile.yaml", "randAlphaNum 16", "randAlphaNum 32"),
		"a new object":              with(umbrella, files{"charts/sub/templates/new.yaml": configMap("{{ .Release.Name }}-new", "a: b")}),
	} {
		write(t, h, "app", changed)
		for _, name := range []string{"ours", "theirs"} {
			assert.True(t, ok(t, h.Module("helm", with(release(h, name, chart), checkMode))).Changed(), "%s, in %s", what, name)
		}
	}

	write(t, h, "app", edited(umbrella, "charts/sub/templates/config.yaml", "mode: one", "mode: two"))
	assert.Equal(t, "2", converge(t, h, "helm", release(h, "theirs", chart)).Get("status.revision"))
	assert.Equal(t, "two", h.Get("configmap", "theirs-sub").Get("data.mode"))
}

// This case of TestEditsWithoutAVersionBump is apart, because each rendering of its chart generates a key.
func TestAnEditedNameOfAGeneratedCA(t *testing.T) {
	h := harness.New(t)
	const template = "charts/sub/templates/volatile.yaml"
	generating := with(umbrella, files{template: volatile + `{{- $ca := genCA "shop-ca" 365 }}
  ca: {{ $ca.Cert | b64enc }}
  key: {{ $ca.Key | b64enc }}
`})
	chart := write(t, h, "app", generating)
	ok(t, h.Module("helm", release(h, "ours", chart)))
	helm3(h, "install", "theirs", chart, "-n", h.Namespace)
	for _, name := range []string{"ours", "theirs"} {
		write(t, h, "app", generating)
		steady(t, h, "helm", release(h, name, chart))
		write(t, h, "app", edited(generating, template, "shop-ca", "shop-cb"))
		assert.True(t, ok(t, h.Module("helm", with(release(h, name, chart), checkMode))).Changed(), name)
	}
}

// The helm program copies our label to its own revisions, where it would vouch for the wrong subcharts.
func TestAnUpgradeByTheProgramIsNoticed(t *testing.T) {
	h := harness.New(t)
	plain := with(umbrella, files{"charts/sub/templates/volatile.yaml": ""})
	shop := release(h, "shop", write(t, h, "app", plain))
	ok(t, h.Module("helm", shop))
	helm3(h, "upgrade", "shop", write(t, h, "other", edited(plain, "charts/sub/templates/config.yaml", "mode: one", "mode: two")), "-n", h.Namespace)
	converge(t, h, "helm", shop)
	assert.Equal(t, "one", h.Get("configmap", "shop-sub").Get("data.mode"))
}

// Neither a record nor the parent's values show how a subchart chooses among its own.
func TestAnEditedConditionInASubchart(t *testing.T) {
	h := harness.New(t)
	nested := with(app, files{
		"Chart.yaml":                                   chartYAML("app", "0.1.0") + "dependencies: [{name: sub, version: 0.1.0}]\n",
		"charts/sub/Chart.yaml":                        chartYAML("sub", "0.1.0") + "dependencies: [{name: leaf, version: 0.1.0, condition: never}]\n",
		"charts/sub/values.yaml":                       "never: false\nalways: true\n",
		"charts/sub/charts/leaf/Chart.yaml":            chartYAML("leaf", "0.1.0"),
		"charts/sub/charts/leaf/templates/config.yaml": configMap("leaf", "a: b"),
	})
	shop := release(h, "shop", write(t, h, "app", nested))
	ok(t, h.Module("helm", shop))
	require.Nil(t, h.Get("configmap", "leaf"))
	write(t, h, "app", edited(nested, "charts/sub/Chart.yaml", "never", "always"))
	converge(t, h, "helm", shop)
	assert.NotNil(t, h.Get("configmap", "leaf"))
}

// A record holds both as the same number.
func TestAnIntegerInPlaceOfAFloat(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", with(app, files{"templates/config.yaml": configMap("shop", `size: "{{ .Values.size }}"`)})))
	ok(t, h.Module("helm", with(shop, args{"values": args{"size": 1000000}})))
	assert.Equal(t, "1e+06", h.Get("configmap", "shop").Get("data.size"))
	converge(t, h, "helm", with(shop, args{"set_values": []args{{"value": "size=1000000"}}}))
	assert.Equal(t, "1000000", h.Get("configmap", "shop").Get("data.size"))
}

func TestLookup(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "source", "--from-literal", "host=one")
	shop := release(h, "shop", write(t, h, "app", with(app, files{
		"templates/copy.yaml": configMap("copy", `url: "{{ randAlphaNum 12 }}@{{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.host }}"`),
		"templates/kept.yaml": configMap("kept", `token: {{ dig "data" "token" (randAlpha 12) (lookup "v1" "ConfigMap" .Release.Namespace "kept") }}`),
		"templates/once.yaml": `{{ if not (lookup "v1" "ConfigMap" .Release.Namespace "once") }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: once, annotations: {helm.sh/hook: pre-install}}}
{{ end }}`,
	})))
	converge(t, h, "helm", shop)
	token := h.Get("configmap", "kept").Text("data.token")
	h.Kubectl("patch", "configmap", "source", "-p", `{"data": {"host": "two"}}`)
	assert.Equal(t, "the rendered manifest differs", converge(t, h, "helm", shop).Get("change_reason"))
	assert.Contains(t, h.Get("configmap", "copy").Text("data.url"), "@two")
	assert.Equal(t, token, h.Get("configmap", "kept").Text("data.token"))
}

// Public charts keep a password by lookup and hash the Secret's template for their pods. An install draws
// one password for the Secret and another for the hash, so the next rendering has another hash.
func TestAChecksumOfAKeptPassword(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "source", "--from-literal", "host=one")
	keeping := with(app, files{
		"templates/secret.yaml": `{{ $old := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }}}, data: {password: "{{ dig "data" "password" (randAlpha 12 | b64enc) $old }}"}}`,
		"templates/config.yaml": configMap("{{ .Release.Name }}", `checksum: "{{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}"
  host: {{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.host }}`),
	})
	chart := write(t, h, "app", keeping)
	ours, theirs := release(h, "ours", chart), release(h, "theirs", chart)
	converge(t, h, "helm", ours)
	helm3(h, "install", "theirs", chart, "-n", h.Namespace)
	steady(t, h, "helm", theirs)

	h.Kubectl("patch", "secret", "ours", "-p", `{"stringData": {"password": "twelveletter"}}`)
	converge(t, h, "helm", ours)
	h.Kubectl("patch", "configmap", "source", "-p", `{"data": {"host": "two"}}`)
	converge(t, h, "helm", theirs)

	// What a chart adds once its Secret exists is a real change.
	staged := release(h, "staged", write(t, h, "staged", with(keeping, files{
		"templates/late.yaml": `{{ if lookup "v1" "Secret" .Release.Namespace .Release.Name }}` + configMap("late", "a: b") + "{{ end }}",
	})))
	ok(t, h.Module("helm", staged))
	converge(t, h, "helm", staged)
}

func TestANewAPI(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	shop := release(h, "shop", write(t, h, "app", with(app, files{
		"templates/widget.yaml": `{{ if .Capabilities.APIVersions.Has "` + group + `/v1" }}` + widget(group) + "{{ end }}",
	})))
	converge(t, h, "helm", shop)
	h.Apply(crd(group))
	h.AwaitCRD("widgets." + group)
	converge(t, h, "helm", shop)
	assert.NotNil(t, h.Get("widgets."+group, "one"))
}

func TestPostRenderer(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "app", app))
	for _, colour := range []string{"green", "black", "red"} {
		arguments := with(shop, args{"post_renderer": h.WriteFile("paint", "#!/bin/sh\nexec /bin/sed s/red/"+colour+"/\n")})
		if colour == "red" {
			arguments = shop
		}
		converge(t, h, "helm", arguments)
		assert.Contains(t, h.Get("configmap", "shop").Text("data.values"), colour)
	}
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"post_renderer": h.WriteFile("broken", "#!/bin/sh\necho no paint >&2; exit 3\n")}))), "no paint")
	assert.Contains(t, failure(t, h.Module("helm", with(shop, args{"post_renderer": h.WriteFile("mute", "#!/bin/sh\necho\n")}))), "printed nothing")
	assert.NotNil(t, h.Get("configmap", "shop"))
}

func TestSharedWithThePrograms(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "app", with(umbrella, files{
		"charts/sub/templates/volatile.yaml": configMap("random", `a: "{{ randAlphaNum 9 }} {{ .Release.Revision }} {{ .Release.IsInstall }}"`),
		"Chart.yaml": chartYAML("app", "0.1.0") + `dependencies:
- {name: sub, version: 0.x, alias: db, import-values: [{child: shared, parent: imported}]}
- {name: cache, version: 0.1.0, condition: cache.enabled, tags: [extras]}
`,
		"values.yaml":              app["values.yaml"] + "global: {zone: a}\ncache: {enabled: false}\nlimits: {}\n",
		"charts/sub/values.yaml":   "size: 1\nunset: null\nshared: {port: 5432}\n",
		"charts/cache/Chart.yaml":  chartYAML("cache", "0.1.0"),
		"charts/cache/values.yaml": "size: 2\n",
		"templates/config.yaml":    configMap("shop", `values: "{{ .Values.colour }} {{ .Values.imported.port }}"`),
	}))
	colour := func(name string) args { return with(release(h, "shop", chart), args{"values": args{"colour": name}}) }
	for _, set := range []string{"helm3", "helm4"} {
		helm := func(words ...string) { h.Command(h.Tool(set, "helm"), append(words, "-n", h.Namespace)...).OK() }
		helm("install", "shop", chart, "--set", "colour=one")
		steady(t, h, "helm", colour("one"))
		assert.Equal(t, "2", converge(t, h, "helm", colour("two")).Get("status.revision"), set)
		helm("upgrade", "shop", chart, "--set", "colour=three")
		steady(t, h, "helm", colour("three"))
		helm("rollback", "shop", "2")
		steady(t, h, "helm", colour("two"))
		helm("rollback", "shop", "1")
		steady(t, h, "helm", colour("one"))
		assert.Equal(t, "6", converge(t, h, "helm", colour("four")).Get("status.revision"), set)
		assert.Contains(t, h.Get("configmap", "shop").Text("data.values"), "four")
		helm("uninstall", "shop")
		assert.Nil(t, h.Get("configmap", "shop"))

		converge(t, h, "helm", colour("five"))
		helm("upgrade", "shop", chart)
		converge(t, h, "helm", with(colour("five"), args{"state": "absent"}))
		assert.Nil(t, h.Get("configmap", "shop"))
	}
}
