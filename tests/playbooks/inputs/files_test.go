package inputs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// reader is an option that names a file, with a task whose outcome depends on all of that file.
type reader struct {
	name, module, clean, key string
	args                     func(path string) map[string]any
}

func readers(h *harness.H) []reader {
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: echo, version: 1.0.0}")
	h.WriteFile("chart/templates/echo.yaml", "values: {{ toJson .Values }}")
	kubeconfig := h.Kubectl("config", "view", "--raw")
	return []reader{{
		"manifest", "k8s", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  text: |\n    é\n    ---\n    two\n", "result.data",
		func(path string) map[string]any {
			return map[string]any{"src": path, "namespace": h.Namespace, "_ansible_check_mode": true}
		},
	}, {
		"values", "helm_template", "image:\n  tag: \"1.0\"\nreplicas: 2\ntext: |\n  é\n  ---\n  two\n", "stdout",
		func(path string) map[string]any {
			return map[string]any{"chart_ref": "chart", "values_files": []string{path}}
		},
	}, {
		"kubeconfig", "k8s_info", strings.TrimSpace(kubeconfig) + "\n", "resources.0.metadata.uid",
		func(path string) map[string]any {
			return map[string]any{"kubeconfig": path, "kind": "Namespace", "name": h.Namespace}
		},
	}, {
		"edited-kubeconfig", "kubeconfig", strings.TrimSpace(kubeconfig) + "\n", "kubeconfig.contexts",
		func(path string) map[string]any {
			return map[string]any{"path": path, "contexts": []any{map[string]any{"name": "new", "context": map[string]any{"cluster": "test", "user": "test"}}}}
		},
	}}
}

func TestSavedFormsReadLikeCleanOnes(t *testing.T) {
	h := harness.New(t)
	for _, r := range readers(h) {
		want := h.Module(r.module, r.args(h.WriteFile(r.name, r.clean)))
		require.NotEmpty(t, want.Get(r.key), "%s: %s", r.name, want.Msg())
		for form, text := range harness.SavedForms(t, r.clean) {
			got := h.Module(r.module, r.args(h.WriteFile(r.name+"."+form, text)))
			assert.Equal(t, want.Get(r.key), got.Get(r.key), "%s as %s: %s", r.name, form, got.Msg())
		}
	}
}

func TestSyntaxErrorsSayWhere(t *testing.T) {
	h := harness.New(t)
	for _, r := range readers(h) {
		text := "---\n# empty\n---\n" + r.clean + "password: a: marker\n"
		got := h.Module(r.module, r.args(h.WriteFile(r.name, text)))
		assert.Regexp(t, fmt.Sprintf("%s.*document 2.*line %d", r.name, strings.Count(text, "\n")), got.Msg())
		assert.NotContains(t, got.JSON(), "marker")
		assert.Equal(t, text, h.ReadFile(r.name))
	}
}

func TestSavedTemplates(t *testing.T) {
	h := harness.New(t)
	var paths []string
	for form, text := range harness.SavedForms(t, "kind: ConfigMap\nmetadata:\n  name: \"{{ ns }}\"\ndata:\n  text: |\n    é\n    ---\n") {
		paths = append(paths, h.WriteFile(form+".j2", text))
	}
	h.Vars["paths"] = paths
	res := h.Play(`- {name: all, check_mode: true, kubego.core.k8s: {template: "{{ paths }}", namespace: "{{ ns }}"}}`)
	texts := res.Task("all").Strings("result.results.*.result.data.text")
	assert.Len(t, texts, len(paths))
	for i, text := range texts {
		assert.Equal(t, "é\n---\n", text, paths[i])
	}
}
