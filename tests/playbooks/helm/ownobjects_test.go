package helm

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

const (
	ownSecret = `(lookup "v1" "Secret" .Release.Namespace "db")`
	ownConfig = `(lookup "v1" "ConfigMap" .Release.Namespace "shop")`
	otherHost = `{{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.host }}`
)

func passwordSecret(annotations string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: db, annotations: {" + annotations + "}}\nstringData: {password: {{ randAlpha 12 }} }\n"
}

func unless(condition, template string) string {
	return "{{ if not " + condition + " }}\n" + template + "{{ end }}"
}

// chartOf has the ConfigMap shop, and the templates.
func chartOf(t *testing.T, h *harness.H, templates ...string) string {
	return write(t, h, "app", files{
		"Chart.yaml":         chartYAML("app", "0.1.0"),
		"templates/all.yaml": strings.Join(append(templates, configMap("shop", "a: b")), "\n---\n"),
	})
}

// stays runs the task with and without check mode, and gives its warnings.
func stays(t *testing.T, h *harness.H, shop args, kind, name string) (warnings string) {
	t.Helper()
	before := h.Get(kind, name)
	require.NotNil(t, before)
	for _, mode := range []args{checkMode, nil} {
		result := ok(t, h.Module("helm", with(shop, mode)))
		assert.False(t, result.Changed(), result.JSON())
		warnings = strings.Join(result.Warnings(), "\n")
	}
	after := h.Get(kind, name)
	assert.Equal(t, before.Get("metadata.uid"), after.Get("metadata.uid"))
	assert.Equal(t, before.Get("data"), after.Get("data"))
	return warnings
}

func TestOwnObjectsStartNoUpgradeThatLosesThem(t *testing.T) {
	t.Parallel()
	late := `{{ if ` + ownConfig + ` }}` + configMap("late", "a: b") + "{{ end }}"
	for name, c := range map[string]struct {
		templates []string
		// loses is what the warning names. Without it there is no warning.
		loses string
	}{
		"only while missing": {[]string{unless(ownSecret, passwordSecret(""))}, ""},
		"while another is":   {[]string{unless(ownConfig, passwordSecret(""))}, ""},
		"kept by its policy": {[]string{unless(ownSecret, passwordSecret("helm.sh/resource-policy: keep"))}, ""},
		"a hook":             {[]string{unless(ownSecret, passwordSecret(`helm.sh/hook: "pre-install,pre-upgrade"`))}, ""},
		"a key":              {[]string{"apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n" + unless(ownSecret, "stringData: {password: {{ randAlpha 12 }} }\n")}, ""},
		"a list": {[]string{`{{ $found := false }}{{ range (lookup "v1" "Secret" .Release.Namespace "").items }}` +
			`{{ if eq .metadata.name "db" }}{{ $found = true }}{{ end }}{{ end }}` + unless("$found", passwordSecret(""))}, ""},
		"beside what is added later": {[]string{unless(ownSecret, passwordSecret("")), late}, "Secret db"},
		"only on install":            {[]string{unless(".Release.IsUpgrade", passwordSecret("")), late}, "Secret db"},
		"drawn anew":                 {[]string{passwordSecret(""), late}, "Secret db"},
		"drawn anew by a hook":       {[]string{passwordSecret(`helm.sh/hook: "pre-install,pre-upgrade"`), late}, "Secret db"},
		"a count of records": {
			[]string{passwordSecret(""), configMap("count", `secrets: "{{ len (lookup "v1" "Secret" .Release.Namespace "").items }}"`)}, "Secret db",
		},
		"encoded once more": {[]string{"apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n" +
			`data: {password: {{ dig "data" "password" (randAlpha 12) ` + ownSecret + ` | b64enc }} }`}, "the key password of Secret db"},
	} {
		t.Run(name, func(t *testing.T) {
			h := harness.New(t)
			shop := release(h, "shop", chartOf(t, h, c.templates...))
			ok(t, h.Module("helm", shop))
			warnings := stays(t, h, shop, "secret", "db")
			assert.Equal(t, c.loses == "", warnings == "", warnings)
			if c.loses != "" {
				assert.Contains(t, warnings, "would delete or regenerate "+c.loses+". Set force")
			}
		})
	}
}

func TestASecretThatIsRenderedOnlyWhileMissing(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "source", "--from-literal", "host=one")
	chart := chartOf(t, h, unless(ownSecret, passwordSecret("")), configMap("copy", "host: "+otherHost))
	shop := release(h, "shop", chart)
	helm3(h, "install", "shop", chart, "-n", h.Namespace)
	assert.Empty(t, stays(t, h, shop, "secret", "db"), "installed by the program")
	h.Kubectl("patch", "secret", "db", "-p", `{"stringData": {"password": "rotated"}}`)
	assert.Empty(t, stays(t, h, shop, "secret", "db"), "rotated by hand")

	h.Kubectl("delete", "secret", "db")
	ok(t, h.Module("helm", with(shop, args{"force": true})))
	assert.Empty(t, stays(t, h, shop, "secret", "db"), "made by an upgrade")

	h.Kubectl("patch", "configmap", "source", "-p", `{"data": {"host": "two"}}`)
	assert.Contains(t, stays(t, h, shop, "secret", "db"), "would delete or regenerate Secret db")
}

func TestOthersObjectsStillStartAnUpgrade(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "configmap", "source", "--from-literal", "host=one")
	shop := release(h, "shop", chartOf(t, h,
		`{{ $password := dig "data" "password" (randAlpha 12 | b64enc) `+ownSecret+` }}`+"\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"+
			`data: {password: {{ $password }} }`+"\n"+`stringData: {url: "{{ b64dec $password }}@`+otherHost+`"}`,
		configMap("random", "token: {{ randAlpha 12 }}"),
		unless(`(lookup "v1" "ConfigMap" .Release.Namespace "once")`, "{apiVersion: v1, kind: ConfigMap, metadata: {name: once, annotations: {helm.sh/resource-policy: keep}}}\n"),
		unless(`(lookup "v1" "ConfigMap" .Release.Namespace "theirs")`, configMap("fallback", "a: b")),
	))
	converge(t, h, "helm", shop)
	password := h.Get("secret", "db").Get("data.password")
	for _, edit := range [][]string{
		{"patch", "configmap", "source", "-p", `{"data": {"host": "two"}}`},
		{"patch", "configmap", "source", "-p", `{"data": {"host": "six"}}`},
		{"create", "configmap", "theirs"},
	} {
		h.Kubectl(edit...)
		assert.Equal(t, "the rendered manifest differs", converge(t, h, "helm", shop).Get("change_reason"))
	}
	assert.Nil(t, h.Get("configmap", "fallback"))
	assert.NotNil(t, h.Get("configmap", "once"))
	assert.Equal(t, password, h.Get("secret", "db").Get("data.password"))
}

func TestACRDThatIsRenderedOnlyWhileItsAPIIsMissing(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	shop := release(h, "shop", chartOf(t, h, unless(`(.Capabilities.APIVersions.Has "`+group+`/v1")`, crd(group))))
	ok(t, h.Module("helm", shop))
	h.AwaitCRD("widgets." + group)
	assert.Empty(t, stays(t, h, shop, "crd", "widgets."+group))
}

// Version 0.4.1 of the collection wrote objects.yaml for the chart beside it. Never write it anew.
func TestASecretOfAStoredReleaseStays(t *testing.T) {
	h := harness.New(t)
	fixture := filepath.Join(h.Checkout, "tests/playbooks/helm/testdata/stored-0.4.1")
	objects := filepath.Join(fixture, "objects.yaml")
	h.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: stored-secret}}")
	h.Kubectl("apply", "-n", "stored-secret", "-f", objects)
	t.Cleanup(func() { h.Kubectl("delete", "-n", "stored-secret", "-f", objects) })
	steady(t, h, "helm", args{"name": "shop", "namespace": "stored-secret", "chart_ref": filepath.Join(fixture, "chart")})
	assert.Empty(t, harness.Writes(h.Requests()))
}

func TestASaltedHashFollowsItsPassword(t *testing.T) {
	h := harness.New(t)
	h.Kubectl("create", "secret", "generic", "login", "--from-literal", "password=first")
	shop := release(h, "shop", chartOf(t, h, "apiVersion: v1\nkind: Secret\nmetadata: {name: auth}\n"+
		`data: {users: {{ (lookup "v1" "Secret" .Release.Namespace "login").data.password | b64dec | htpasswd "admin" | b64enc }} }`))
	converge(t, h, "helm", shop)
	h.Kubectl("label", "secret", "login", "team=shop")
	assert.Empty(t, stays(t, h, shop, "secret", "auth"))
	h.Kubectl("patch", "secret", "login", "-p", `{"stringData": {"password": "other"}}`)
	assert.Equal(t, "the rendered manifest differs", converge(t, h, "helm", shop).Get("change_reason"))
}
