package k8sjsonpatch

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

func operations(t *testing.T, text string) (list []map[string]any) {
	require.NoError(t, yaml.Unmarshal([]byte("["+text+"]"), &list))
	return list
}

func configMap() *kube.Object {
	return &kube.Object{Object: map[string]any{"data": map[string]any{"a": "1"}}}
}

func TestCheckOperations(t *testing.T) {
	for text, want := range map[string]string{
		"{op: add, path: /a, value: null}, {op: remove, path: /a}, {op: copy, path: '', from: /a}": "",
		"{op: remove, path: /a}, {op: delete, path: /a}":                                           "operation 2 needs an op",
		"{path: /a}":                     "needs an op",
		"{op: remove, path: spec.a}":     "needs a path that starts with /",
		"{op: remove}":                   "needs a path",
		"{op: replace, path: /a}":        `(replace) needs "value"`,
		"{op: move, path: /a, value: 1}": `(move) needs "from"`,
	} {
		if err := checkOperations(operations(t, text)); want == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func TestFailingOperationIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{op: remove, path: /data/a}, {op: remove, path: /data/a}": "operation 2 (remove /data/a) finds no such path (write a / in a key as ~1): ",
		"{op: test, path: /data/a, value: '2'}":                    "operation 1 (test /data/a) does not hold: ",
		"{op: add, path: /data/b, value: 1}":                       "",
	} {
		assert.Equal(t, want, failingOperation(configMap(), operations(t, text), http.StatusUnprocessableEntity), text)
		assert.Empty(t, failingOperation(configMap(), operations(t, text), http.StatusForbidden), text)
	}
}

func TestApplyLocally(t *testing.T) {
	live := configMap()
	got := applyLocally(live, operations(t, "{op: move, from: /data/a, path: /data/b}, {op: add, path: /count, value: 1}"))
	assert.Equal(t, map[string]any{"data": map[string]any{"b": "1"}, "count": int64(1)}, got)
	assert.Equal(t, configMap(), live)
	assert.Nil(t, applyLocally(live, operations(t, "{op: remove, path: /spec}")))
}

func TestValuesForASecretAreConcealed(t *testing.T) {
	task := ansible.NewTask("test")
	encoded := base64.StdEncoding.EncodeToString([]byte("first-password"))
	concealValues(task, operations(t, "{op: add, path: /data/a, value: "+encoded+"}, {op: add, path: /stringData, value: {b: second-password}}"))
	for _, value := range []string{encoded, "first-password", "second-password"} {
		assert.NotContains(t, task.Scrub("refused "+value), value)
	}
}
