package reconcile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/yaml"

	"kubego/module_utils/kube"
)

func decoded[T any](t *testing.T, text string) (value T) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func TestIgnoredFieldsAreTakenFromTheLiveObject(t *testing.T) {
	secret := kube.Resource{Version: "v1", Kind: "Secret", Plural: "secrets"}.Ref("", "db")
	for name, c := range map[string]struct{ ignored, definition, live, want string }{
		"a value":           {"[a.b]", "{a: {b: 1, c: 1}}", "{a: {b: 2, c: 2}}", "{a: {b: 2, c: 1}}"},
		"a zero":            {"[a]", "{a: 1}", "{a: 0}", "{a: 0}"},
		"dropped":           {"[a.b]", "{}", "{a: {b: 2, c: 2}}", "{a: {b: 2}}"},
		"removed by others": {"[a.b]", "{a: {b: 1, c: 1}}", "{}", "{a: {c: 1}}"},
		"in neither":        {"['a.b[0].c']", "{}", "{}", "{}"},
		"a shifted item":    {"['a[0].v']", "{a: [{name: x, v: 1}]}", "{a: [{name: s, v: 3}, {name: x, v: 2}]}", "{a: [{name: x, v: 2}]}"},
		"a new item":        {"['a[0].v']", "{a: [{name: x, v: 1}]}", "{a: [{name: s, v: 3}]}", "{a: [{name: x, v: 1}]}"},
		"an unnamed item":   {"['a[1]', 'a[7]']", "{a: [1, 1]}", "{a: [2, 2]}", "{a: [1, 2]}"},
		"stringData":        {"[stringData.k]", "{stringData: {k: a, l: a}}", "{data: {k: Yg==}}", "{stringData: {l: a}, data: {k: Yg==}}"},
		"this object":       {"[{kind: secret, name: db, paths: [a]}]", "{a: 1}", "{a: 2}", "{a: 2}"},
		"other objects":     {"[{kind: Pod, paths: [a]}, {name: web, paths: a}]", "{a: 1}", "{a: 2}", "{a: 1}"},
	} {
		t.Run(name, func(t *testing.T) {
			ignored, err := ParseIgnored(decoded[[]any](t, c.ignored))
			require.NoError(t, err)
			definition := &kube.Object{Object: decoded[map[string]any](t, c.definition)}
			assert.Equal(t, decoded[map[string]any](t, c.want), ignored.asLive(secret, definition, &kube.Object{Object: decoded[map[string]any](t, c.live)}).Object)
			assert.Equal(t, decoded[map[string]any](t, c.definition), ignored.asLive(secret, definition, nil).Object)
		})
	}
}

func TestBadIgnoreFields(t *testing.T) {
	for given, words := range map[string]string{
		"[a..b]": "is not a path", "[1]": "must be a path", "[{kind: Pod}]": "must be a path", "[{path: a}]": `no key "path"`,
		"[{name: '', paths: [a]}]": "name must be text", "['a[*].b']": "wildcard", "[metadata]": "which object is meant", "[metadata.name]": "which object is meant",
	} {
		_, err := ParseIgnored(decoded[[]any](t, given))
		assert.ErrorContains(t, err, words, given)
	}
}
