package helm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

var rendered = with(umbrella, files{
	"crds/widget.yaml":                   crd("example.com"),
	"charts/sub/templates/volatile.yaml": "",
	"templates/test.yaml":                job("helm.sh/hook: test", "true"),
	"templates/facts.yaml": configMap("facts", `a: "{{ .Release.Namespace }} {{ .Capabilities.APIVersions.Has "example.com/v1" }} {{ .Values.big }}"`) +
		"{{ if .Values.version }}  b: {{ .Capabilities.KubeVersion }}{{ end }}\n---\n" + job("helm.sh/hook: pre-install", "true"),
})

func TestTemplateEqualsTheProgram(t *testing.T) {
	h := harness.Offline(t)
	chart := write(t, h, "app", rendered)
	values := h.WriteFile("values.yml", "big: 12345678\nversion: true\n")
	for flags, arguments := range map[string]args{
		"":                                 {},
		"shop -n web --include-crds":       {"name": "shop", "release_namespace": "web", "include_crds": true},
		"--no-hooks --set big=12345678":    {"disable_hook": true, "set_values": []args{{"value": "big=12345678"}}},
		"-s templates/f* -s charts/*/*/c*": {"show_only": []string{"templates/f*", "charts/*/*/c*"}},
		"--kube-version v1.29.3 -a example.com/v1 -f " + values: {
			"kube_version": "v1.29.3", "api_versions": []string{"example.com/v1"}, "values": args{"big": 12345678, "version": true},
		},
	} {
		result := ok(t, h.Module("helm_template", with(arguments, args{"chart_ref": chart})))
		assert.Equal(t, helm3(h, append(append([]string{"template"}, strings.Fields(flags)...), chart)...), result.Text("stdout"), flags)
		assert.False(t, result.Changed())
	}
	assert.Regexp(t, `b: v1\.(3[7-9]|[4-9]\d)\.0`, h.Module("helm_template", args{"chart_ref": chart, "values": args{"version": true}}).Text("stdout"))
	assert.Contains(t, failure(t, h.Module("helm_template", args{"chart_ref": chart, "show_only": "nope.yaml"})), "could not find template nope.yaml")
}

func TestOutputDirEqualsThatOfTheProgram(t *testing.T) {
	h := harness.Offline(t)
	chart := write(t, h, "app", rendered)
	converge(t, h, "helm_template", args{"chart_ref": "./app", "output_dir": "ours", "include_crds": true})
	helm3(h, "template", chart, "--output-dir", "theirs", "--include-crds")
	assert.Equal(t, tree(t, filepath.Join(h.Dir, "theirs")), tree(t, filepath.Join(h.Dir, "ours")))
}

func TestHelmCLIEqualsTheProgram(t *testing.T) {
	h := harness.Offline(t)
	chart := write(t, h, "app", rendered)
	forKustomize := []string{"template", "--generate-name", chart, "--name-template", "{{ lower `AB` }}", "--skip-tests", "--debug", "--devel"}
	assert.Equal(t, helm3(h, append(forKustomize[:1:1], forKustomize[2:]...)...),
		h.Command(filepath.Join(h.Checkout, "build", "bin", "kubego-helm"), append([]string{"helm-cli"}, forKustomize...)...).OK().Stdout)
}

func TestRenderedSecretsArePrivate(t *testing.T) {
	h := harness.Offline(t)
	render := args{"chart_ref": write(t, h, "app", app), "output_dir": "out"}
	folder := filepath.Join(h.Dir, "out/app/templates")
	mode := func(name string) os.FileMode {
		info, err := os.Stat(filepath.Join(folder, name))
		require.NoError(t, err)
		return info.Mode()
	}
	converge(t, h, "helm_template", render)
	assert.Equal(t, os.FileMode(0o600), mode("secret.yaml"))
	assert.Equal(t, os.FileMode(0o644), mode("config.yaml"))

	require.NoError(t, os.Chmod(filepath.Join(folder, "secret.yaml"), 0o644))
	converge(t, h, "helm_template", render)
	assert.Equal(t, os.FileMode(0o600), mode("secret.yaml"))

	require.NoError(t, os.Chmod(filepath.Join(folder, "secret.yaml"), 0o640))
	converge(t, h, "helm_template", with(render, args{"values": args{"password": marker}}))
	assert.Equal(t, os.FileMode(0o640), mode("secret.yaml"), "a group that was let in stays")
}

func TestValuesFilesAsUsersSaveThem(t *testing.T) {
	h := harness.Offline(t)
	chart := write(t, h, "app", app)
	render := func(text string) *harness.Result {
		return ok(t, h.Module("helm_template", args{"chart_ref": chart, "values_files": []string{h.WriteFile("values.yml", text)}}))
	}
	clean := "a: {b: é}\nc: {b: é}\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := render(clean).Text("stdout")
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), string(wide), "---\n--- # values\n" + clean + "---\n",
		"a: &a {b: é}\nc: {<<: *a}\n", `{"a": {"b": "\u00e9"}, "c": {"b": "é"}}`,
	} {
		result := render(saved)
		assert.Equal(t, want, result.Text("stdout"), saved)
		assert.Empty(t, result.Warnings())
	}
	assert.Contains(t, render(clean + "---\nd: 1\n").Warnings()[0], "first document")
}
