package k8staint

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/internal/nested"
)

// parseTaints reads taints as kubectl spells them, such as "a=1:NoSchedule b".
func parseTaints(text string) (taints []taint) {
	for word := range strings.FieldsSeq(text) {
		pair, effect, _ := strings.Cut(word, ":")
		key, value, _ := strings.Cut(pair, "=")
		taints = append(taints, taint{Key: key, Value: value, Effect: effect})
	}
	return taints
}

func objectsOf(text string) []any {
	objects := []any{}
	for _, t := range parseTaints(text) {
		objects = append(objects, t.object())
	}
	return objects
}

func TestEdit(t *testing.T) {
	const live = "a=1:NoSchedule a:NoExecute b:NoSchedule"
	for name, c := range map[string]struct {
		state   string
		replace bool
		taints  string
		want    string
	}{
		"add":                      {"present", false, "c:NoSchedule", live + " c:NoSchedule"},
		"add twice":                {"present", false, "c:NoSchedule c:NoSchedule", live + " c:NoSchedule"},
		"already there":            {"present", false, "b:NoSchedule a=1:NoSchedule", live},
		"another effect":           {"present", false, "b:NoExecute", live + " b:NoExecute"},
		"another value":            {"present", false, "a=2:NoSchedule", "a:NoExecute b:NoSchedule a=2:NoSchedule"},
		"no value clears it":       {"present", false, "a:NoSchedule", "a:NoExecute b:NoSchedule a:NoSchedule"},
		"replace":                  {"present", true, "c:NoSchedule b:NoSchedule", "b:NoSchedule c:NoSchedule"},
		"replace in another order": {"present", true, "b:NoSchedule a:NoExecute a=1:NoSchedule", live},
		"replace with none":        {"present", true, "", ""},
		"remove a key":             {"absent", false, "a", "b:NoSchedule"},
		"remove one effect":        {"absent", false, "a:NoExecute", "a=1:NoSchedule b:NoSchedule"},
		"remove whatever value":    {"absent", false, "a=9:NoSchedule", "a:NoExecute b:NoSchedule"},
		"remove what is not there": {"absent", false, "b:NoExecute c", live},
		"remove none":              {"absent", false, "", live},
	} {
		t.Run(name, func(t *testing.T) {
			o := options{State: c.state, Replace: c.replace, Taints: parseTaints(c.taints)}
			require.NoError(t, o.check())
			got, changed := o.edit(objectsOf(live))
			assert.Equal(t, objectsOf(c.want), got)
			assert.Equal(t, c.want != live, changed)
			_, changed = o.edit(got)
			assert.False(t, changed, "a second run")
		})
	}
}

func TestRefusedOptions(t *testing.T) {
	for refusal, o := range map[string]options{
		"needs an effect":              {State: "present", Taints: parseTaints("a")},
		"listed with two values":       {State: "present", Taints: parseTaints("a=1:NoSchedule a=2:NoSchedule")},
		"replace needs state: present": {State: "absent", Replace: true},
	} {
		assert.ErrorContains(t, o.check(), refusal)
	}
}

func TestSnakeCaseRenamesOnlyFields(t *testing.T) {
	node := snakeNode(map[string]any{
		"apiVersion": "v1",
		"metadata":   map[string]any{"creationTimestamp": "2024-01-02T03:04:05Z", "labels": map[string]any{"camelCase": "Z"}},
		"spec":       map[string]any{"podCIDR": "10.0.0.0/24"},
	})
	assert.Equal(t, "v1", nested.Get[any](node, "api_version"))
	assert.Equal(t, "2024-01-02T03:04:05+00:00", nested.Get[any](node, "metadata", "creation_timestamp"))
	assert.Equal(t, map[string]any{"camelCase": "Z"}, nested.Map(node, "metadata", "labels"))
	assert.Equal(t, "10.0.0.0/24", nested.Get[any](node, "spec", "pod_cidr"))
	assert.Contains(t, nested.Map(node, "spec"), "taints", "an unset field is null")
	assert.NotContains(t, node, "labels")
}

func TestReplaceKeepsWhatKubernetesManages(t *testing.T) {
	const managed = "node.kubernetes.io/unreachable:NoExecute node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule"
	got, _ := (&options{State: "present", Replace: true}).edit(objectsOf("a:NoSchedule node.kubernetes.io/out-of-service:NoExecute " + managed))
	assert.Equal(t, objectsOf(managed), got)
}
