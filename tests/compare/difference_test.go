package compare

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type object = map[string]any

func TestDifferencesSeePresenceTypeAndValue(t *testing.T) {
	theirs := object{"same": 1, "gone": nil, "type": "1", "empty": []any{}, "list": []any{object{"a": 1}}}
	ours := object{"same": 1, "type": 1, "empty": object{}, "list": []any{object{"a": 2}, "more"}}
	assert.Equal(t, []difference{
		{"t", "empty", []any{}, object{}},
		{"t", "gone", nil, absent{}},
		{"t", "list.0.a", 1, 2},
		{"t", "list.1", absent{}, "more"},
		{"t", "type", "1", 1},
	}, differences("t", "", theirs, ours))
}

func TestComplaintsAreOfUnlistedAndStaleDifferences(t *testing.T) {
	found := []difference{{"read one", "items.0.manager", "a", "b"}, {"read one", "msg", object{}, "b"}}
	texts := complaints(found, []intended{{Task: "read *", Keys: []string{"items", "ms"}, Reason: "why"}})
	require.Len(t, texts, 2)
	assert.Contains(t, texts[0], "no longer differs at ms")
	assert.Contains(t, texts[1], "key msg")
}

func TestNormalizeKeepsTypesAndTimeFormats(t *testing.T) {
	assert.Equal(t,
		object{"resourceVersion": "(string)", "msg": []any{"(ns) at (time)Z is (uid)"}},
		normalize(object{
			"resourceVersion": "7",
			"msg":             []any{"test-a at 2026-01-02T03:04:05Z is 01234567-89ab-cdef-0123-456789abcdef"},
		}, strings.NewReplacer("test-a", "(ns)")))
}
