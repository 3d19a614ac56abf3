package diff

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func object(t *testing.T, text string) (parsed map[string]any) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

func TestCut(t *testing.T) {
	const text = "{a: {b: 1, c: 2}, list: [{x: 1, z: 2}, second, third], notes: {example.com/key: 1}, empty: {}}"
	for want, paths := range map[string][]string{
		"{a: {c: 2}, list: [{z: 2}, second, third], empty: {}}":           {"a.b", "list[0].x", "notes[example.com/key]", "empty.x", "missing.x", "a.c.d"},
		"{a: {b: 1, c: 2}, list: [third], empty: {}}":                     {"list[0]", "list[1]", `notes["example.com/key"]`},
		"{list: [second, third], notes: {example.com/key: 1}, empty: {}}": {"a", "a.b", "[list][0]"},
	} {
		hidden, err := ParseHidden(paths)
		require.NoError(t, err)
		original := object(t, text)
		assert.Equal(t, object(t, want), hidden.Cut(original))
		assert.Equal(t, object(t, text), original)
	}
	for _, path := range []string{"", "a..b", "a[", "a[]", ".a"} {
		_, err := ParseHidden([]string{path})
		assert.Error(t, err, path)
	}
}

func TestChanged(t *testing.T) {
	const base = "{metadata: {name: a, resourceVersion: '1', managedFields: [{manager: one, time: t1, fieldsV1: {f: 1}}]}, data: {a: 1}}"
	for after, want := range map[string]bool{
		"{metadata: {name: a, resourceVersion: '2', managedFields: [{manager: one, time: t2, fieldsV1: {f: 1}}]}, data: {a: 1}}": false,
		"{metadata: {name: a, managedFields: [{manager: two, fieldsV1: {f: 1}}]}, data: {a: 1}}":                                 true,
		"{metadata: {name: a, managedFields: [{manager: two, fieldsV1: {f: 1}}]}, data: {a: 1, hidden: 2}}":                      true,
		"{metadata: {name: a}, data: {a: 2, hidden: 2}}":                                                                         true,
		"null": true,
	} {
		assert.Equal(t, want, Changed(object(t, base), object(t, after), Hidden{{"data", "hidden"}}), after)
	}
}

func TestHiddenWriteIsIgnoredOnlyWithManagedFieldsHidden(t *testing.T) {
	before, after := object(t, "{data: {a: 1, hidden: 1}}"), object(t, "{data: {a: 1, hidden: 2}}")
	for path, want := range map[string]bool{"metadata.labels": true, "metadata.managedFields": false, "metadata.managedFields[0].time": false, "metadata": false} {
		hidden, err := ParseHidden([]string{"data.hidden", path})
		require.NoError(t, err)
		assert.Equal(t, want, Changed(before, after, hidden), path)
		assert.True(t, Changed(before, object(t, "{data: {a: 2}}"), hidden), path)
		assert.Empty(t, Objects("x", before, after, hidden).After, path)
	}
}

func TestSecretsAreMaskedInAnyShape(t *testing.T) {
	for _, text := range []string{
		"{kind: Secret, data: {a: marker}, stringData: {b: marker}}",
		"{kind: Secret, stringData: marker, data: [marker]}",
		`{kind: Secret, metadata: {annotations: {kapp.k14s.io/original: '{"data": "marker"}'}}}`,
	} {
		data, err := json.Marshal([]any{Objects("s", nil, object(t, text), nil), Objects("s", object(t, text), object(t, "{kind: Secret}"), nil)})
		require.NoError(t, err)
		assert.NotContains(t, string(data), "marker")
		assert.Contains(t, string(data), "********")
	}
}

func FuzzHiddenFields(f *testing.F) {
	for _, seed := range []string{"a.b", "a[0].b", "a[x.y/z]", "[", "a]]", "list[-1]", "list[99]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		hidden, err := ParseHidden([]string{path})
		if err != nil {
			return
		}
		const text = "{a: {b: 1}, list: [{b: [1]}, 2]}"
		original := object(t, text)
		assert.NotNil(t, hidden.Cut(original))
		assert.Equal(t, object(t, text), original)
	})
}

func TestLastAppliedIsShownOnlyAlone(t *testing.T) {
	applied := func(value string) map[string]any {
		return withLastApplied(object(t, "{data: {a: "+value+"}}"), `{"data":{"a":"`+value+`"}}`)
	}
	edited := Objects("x", applied("old"), applied("new"), nil)
	assert.Equal(t, object(t, "{data: {a: old}}"), edited.Before)
	assert.Equal(t, object(t, "{data: {a: new}}"), edited.After)
	assert.Equal(t, object(t, "{data: {a: new}}"), Objects("x", nil, applied("new"), nil).After)
	assert.Equal(t, object(t, "{data: {a: old}}"), Objects("x", applied("old"), nil, nil).Before)
	assert.Equal(t, withLastApplied(nil, `{"data":{"a":"old"}}`), Objects("x", object(t, "{data: {a: old}}"), applied("old"), nil).After)
}
