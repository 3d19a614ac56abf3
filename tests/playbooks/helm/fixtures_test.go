package helm

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

type (
	files = map[string]string
	args  = map[string]any
)

const marker = "s3cr3t-marker"

func with[V any](base map[string]V, changes map[string]V) map[string]V {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

func chartYAML(name, version string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: " + version + "\nappVersion: '1.0'\n"
}

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + data + "\n"
}

var app = files{
	"Chart.yaml":          chartYAML("app", "0.1.0"),
	"values.yaml":         "colour: red\npassword: changeme\n",
	"templates/NOTES.txt": "Hello from {{ .Release.Name }}\n",
	"templates/config.yaml": configMap("{{ .Release.Name }}",
		`values: {{ omit .Values "password" | toJson | quote }}`),
	"templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  password: {{ .Values.password | toString | b64enc }}\n",
}

var web = files{
	"Chart.yaml":  chartYAML("web", "0.1.0"),
	"values.yaml": "image: nginx\n",
	"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
      - {name: web, image: {{ .Values.image | quote }}, resources: {requests: {cpu: 0.001}}}
`,
}

func job(annotations, command string) string {
	return `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {` + annotations + `}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: busybox, command: [sh, -c, "` + command + `"]}]
`
}

func crd(group string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.` + group + `}
spec:
  group: ` + group + `
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
}

func widget(group string) string {
	return "apiVersion: " + group + "/v1\nkind: Widget\nmetadata: {name: one}\nspec: {size: 1}\n"
}

// write makes a folder hold just these files, and gives its path.
func write(t *testing.T, h *harness.H, folder string, content files) string {
	require.NoError(t, os.RemoveAll(filepath.Join(h.Dir, folder)))
	for name, text := range content {
		h.WriteFile(filepath.Join(folder, name), text)
	}
	return filepath.Join(h.Dir, folder)
}

// tree lists every file and folder under a folder, with the files' content.
func tree(t *testing.T, folder string) files {
	found := files{}
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Name() == ".ansible" {
			return filepath.SkipDir
		}
		data, _ := os.ReadFile(path)
		found[strings.TrimPrefix(path, folder)] = string(data)
		return err
	}))
	return found
}

func helm3(h *harness.H, words ...string) string {
	return h.Command(h.Tool("helm3", "helm"), words...).OK().Stdout
}

func ok(t *testing.T, result *harness.Result) *harness.Result {
	t.Helper()
	require.False(t, result.Failed(), result.Msg())
	return result
}

func failure(t *testing.T, result *harness.Result) string {
	t.Helper()
	require.True(t, result.Failed(), result.JSON())
	return result.Msg()
}

var checkMode = args{"_ansible_check_mode": true}

// release gives the arguments for a release of the test's namespace.
func release(h *harness.H, name, chart string) args {
	return args{"name": name, "namespace": h.Namespace, "chart_ref": chart, "_ansible_diff": true}
}

// converge is a "converges:" task without Ansible's start-up, and gives the run that made the change.
func converge(t *testing.T, h *harness.H, module string, arguments args) *harness.Result {
	t.Helper()
	assert.True(t, ok(t, h.Module(module, with(arguments, checkMode))).Changed(), "check mode should predict a change")
	result := ok(t, h.Module(module, arguments))
	assert.True(t, result.Changed(), "the first run should change")
	steady(t, h, module, arguments)
	return result
}

func steady(t *testing.T, h *harness.H, module string, arguments args) {
	t.Helper()
	for _, mode := range []args{checkMode, nil} {
		result := ok(t, h.Module(module, with(arguments, mode)))
		assert.False(t, result.Changed(), "nothing should change: %s", result.JSON())
	}
}

// state gives the newest revision's number and state, as the helm program reports them.
func state(h *harness.H, name string) (revision int, status string) {
	found := h.ParseJSON(helm3(h, "status", name, "-n", h.Namespace, "-o", "json"))
	revision, _ = found.Get("version").(int)
	return revision, found.Text("info.status")
}
