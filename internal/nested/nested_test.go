package nested

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func sample() map[string]any {
	return map[string]any{"spec": map[string]any{"replicas": int64(2), "ports": []any{map[string]any{"port": int64(80)}, "odd"}}}
}

func TestGetGivesZeroForWhatIsMissingOrOfAnotherType(t *testing.T) {
	assert.Equal(t, int64(2), Get[int64](sample(), "spec", "replicas"))
	assert.Empty(t, Get[string](sample(), "spec", "replicas"))
	assert.Nil(t, Get[any](sample(), "spec", "replicas", "deeper"))
	assert.Nil(t, Map(nil, "spec"))
	assert.Equal(t, []map[string]any{{"port": int64(80)}}, Maps(sample(), "spec", "ports"))
}

func TestWithAndWithoutLeaveTheOriginal(t *testing.T) {
	original := sample()
	assert.Equal(t, "x", Get[string](With(original, "x", "spec", "template", "name"), "spec", "template", "name"))
	assert.NotContains(t, Map(Without(original, "spec", "replicas"), "spec"), "replicas")
	assert.Equal(t, sample(), Without(original, "status", "phase"))
	assert.Equal(t, sample(), original)
}
