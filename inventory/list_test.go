package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFieldSelectorNarrowsTheKindsThatHaveTheField(t *testing.T) {
	for selector, want := range map[string][]string{
		"status.phase=Running":    {"pods"},
		"spec.type!=NodePort":     {"services"},
		"spec.unschedulable=true": {"nodes"},
		"metadata.namespace=shop": {"pods", "services"},
		"metadata.name=web":       {"pods", "services", "nodes"},
	} {
		lists, err := (&cluster{}).plan(selection{ObjectTypes: []string{"pods", "services", "nodes"}, FieldSelectors: []string{selector}})
		require.NoError(t, err)
		var narrowed []string
		for _, l := range lists {
			if l.selector.Fields != nil {
				assert.Equal(t, []string{selector}, l.selector.Fields)
				narrowed = append(narrowed, l.Plural)
			}
		}
		assert.Equal(t, want, narrowed, selector)
	}
	_, err := (&cluster{}).plan(selection{ObjectTypes: []string{"services"}, FieldSelectors: []string{"status.phase=Running"}})
	assert.ErrorContains(t, err, "services cannot be selected by status.phase")
}
