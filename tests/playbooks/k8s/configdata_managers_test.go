package k8s_test

import (
	"encoding/base64"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// eachDataKind gives the field in which the kind takes plain text, and the module's first arguments.
func eachDataKind(t *testing.T, test func(t *testing.T, h *harness.H, kind, plain, task string)) {
	t.Parallel()
	for kind, c := range map[string][2]string{"Secret": {"stringData", "k8s_secret"}, "ConfigMap": {"data", "k8s_configmap"}} {
		t.Run(kind, func(t *testing.T) { test(t, harness.New(t), kind, c[0], "module: "+c[1]+", ") })
	}
}

func keysOf(h *harness.H, kind, name string) []string {
	return slices.Sorted(maps.Keys(h.Get(kind, name).Map("data")))
}

func TestConfigDataKeepsTheKeysOfOthers(t *testing.T) {
	eachDataKind(t, func(t *testing.T, h *harness.H, kind, plain, task string) {
		succeeds(t, h, task+"name: app, data: {password: one, retired: x, shared: x}")
		h.Kubectl("patch", kind, "app", "--field-manager=server", "-p", `{"`+plain+`": {"signing-key": "only-copy"}}`)
		h.KubectlInput("{apiVersion: v1, kind: "+kind+", metadata: {name: app}, "+plain+": {shared: x}}", "apply", "--server-side", "--field-manager=other", "-f-")
		succeeds(t, h, "kind: "+kind+", name: app, definition: {"+plain+": {from-k8s: x}}")
		assert.Empty(t, converges(t, h, task+"name: app, data: {password: two}").Warnings())
		assert.Equal(t, []string{"from-k8s", "password", "shared", "signing-key"}, keysOf(h, kind, "app"))
		converges(t, h, task+"name: app, data: {password: two}, exclusive: true")
		assert.Equal(t, []string{"password"}, keysOf(h, kind, "app"))

		for name, way := range map[string]string{"created": "definition: {" + plain + ": {theirs: x}}", "applied": "apply: true, definition: {" + plain + ": {theirs: x, a: x}}"} {
			succeeds(t, h, "kind: "+kind+", name: "+name+", "+way)
			converges(t, h, task+"name: "+name+", data: {a: y}")
			assert.Equal(t, []string{"a", "theirs"}, keysOf(h, kind, name), name)
		}
	})
}

func TestConfigDataRemovesItsOwnOldKeys(t *testing.T) {
	eachDataKind(t, func(t *testing.T, h *harness.H, kind, plain, task string) {
		// 0.4.1 wrote under this name.
		h.KubectlInput("{apiVersion: v1, kind: "+kind+", metadata: {name: old}, "+plain+": {a: x, b: x, c: x}}", "create", "--field-manager=kubego", "-f-")
		h.Kubectl("patch", kind, "old", "-p", `{"`+plain+`": {"theirs": "x"}}`)
		assert.False(t, succeeds(t, h, task+"name: old, data: {a: x, b: x, c: x}").Changed())
		converges(t, h, task+"name: old, data: {a: changed, b: x}")
		converges(t, h, task+"name: old, data: {a: changed}")
		assert.Equal(t, []string{"a", "theirs"}, keysOf(h, kind, "old"))

		// The server records no manager of a ConfigMap that is created empty.
		for _, data := range []string{"{}", "{a: x}", "{b: x}"} {
			converges(t, h, task+"name: empty, data: "+data)
		}
		assert.Equal(t, []string{"b"}, keysOf(h, kind, "empty"))
	})
}

func TestReplacedValueLeavesTheLastAppliedAnnotation(t *testing.T) {
	eachDataKind(t, func(t *testing.T, h *harness.H, kind, plain, task string) {
		manifest := "{apiVersion: v1, kind: " + kind + ", metadata: {name: app}, " + plain + ": "
		h.Apply(manifest + "{password: leaked-value, theirs: kept-value, dropped: x}}")
		converges(t, h, task+"name: app, data: {password: new-value}")
		annotation := h.Get(kind, "app").Text(lastApplied)
		assert.Contains(t, annotation, "kept-value")
		for _, value := range []string{"leaked-value", "new-value"} {
			assert.NotContains(t, annotation, value)
			assert.NotContains(t, annotation, base64.StdEncoding.EncodeToString([]byte(value)))
		}
		h.Apply(manifest + "{theirs: kept-value}}")
		assert.Subset(t, keysOf(h, kind, "app"), []string{"password", "theirs"})
		converges(t, h, task+"name: app, data: {password: new-value}, exclusive: true")
		assert.NotContains(t, h.Get(kind, "app").JSON(), "kept-value")
	})
}
