package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

func complete(t *testing.T, definition any) ([]Document, error) {
	documents, err := Source{Definition: definition}.Load(t.Context(), ansible.NewTask(""), Download{})
	if err != nil {
		return nil, err
	}
	return Defaults{APIVersion: "v1"}.Complete(documents)
}

func TestFieldTypeDecidesAnAmbiguousScalar(t *testing.T) {
	for _, c := range []struct {
		scalar, types string
		want          any
	}{
		{"1234e56", "string", "1234e56"},
		{"1234e56", "", "1234e56"},
		{"1234e56", "number", 1234e56},
		{"1234e56", "integer string", "1234e56"},
		{"012345678909", "", "012345678909"},
		{"08080", "integer string", int64(8080)},
		{"1e3", "integer", int64(1000)},
		{"129e6", "string number", int64(129000000)},
		{"0o644", "integer", int64(420)},
		{"0o644", "string", "0o644"},
		{"-.5", "", "-.5"},
		{"1e-05", "", 0.00001},
		{"1e-05", "string", "1e-05"},
		{"y", "string", "y"},
		{"N", "boolean", false},
		{"y", "", true},
		{"1:30", "integer", int64(90)},
		{"1:30", "", "1:30"},
		{"1:30", "integer string", "1:30"},
		// On these the two agree.
		{"0644", "string", int64(420)},
		{"1.5e+3", "string", int64(1500)},
		{"yes", "string", true},
		{"'1e3'", "integer", "1e3"},
		{"'null'", "", "null"},
		{"~", "", nil},
		{"2020-01-01", "", "2020-01-01"},
	} {
		documents, err := complete(t, fmt.Sprintf("kind: List\nitems:\n- kind: A\n  other: 1e1\n  spec: {list: [x, {field: %s }]}", c.scalar))
		require.NoError(t, err)
		documents[0].Disambiguate(func(path []string) []string {
			if strings.Join(path, ".") == "spec.list.1.field" {
				return strings.Fields(c.types)
			}
			return nil
		})
		assert.Equal(t, map[string]any{"list": []any{"x", map[string]any{"field": c.want}}}, documents[0].Object["spec"], "%s as %q", c.scalar, c.types)
	}
}

func TestKeysMetadataAndDataAreTextWithoutASchema(t *testing.T) {
	documents, err := complete(t, "kind: ConfigMap\nmetadata: {name: 1234e56, labels: &l {y: n}}\ndata: {<<: *l, 1e3: 089}")
	require.NoError(t, err)
	assert.False(t, documents[0].HasAmbiguous())
	assert.Equal(t, "1234e56", documents[0].GetName())
	assert.Equal(t, map[string]string{"y": "n"}, documents[0].GetLabels())
	assert.Equal(t, map[string]any{"y": "n", "1e3": "089"}, documents[0].Object["data"])
}

func TestValuesFilesAreReadAsHelmReadsThem(t *testing.T) {
	found, err := Dictionaries("values", []byte("a: 1e3"))
	require.NoError(t, err)
	assert.Equal(t, []map[string]any{{"a": int64(1000)}}, found)
}

func TestBytesMoveToASecretsDataAndAreRefusedElsewhere(t *testing.T) {
	documents, err := complete(t, map[string]any{"kind": "Secret", "stringData": map[string]any{"key": "\x00\xff", "text": "é"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"key": "AP8="}, documents[0].Object["data"])
	assert.Equal(t, map[string]any{"text": "é"}, documents[0].Object["stringData"])

	_, err = complete(t, "kind: ConfigMap\ndata: {key: !!binary AP8=}")
	require.ErrorContains(t, err, `"data.key" is not UTF-8, which the API cannot carry; put it in binaryData`)
	_, err = complete(t, map[string]any{"kind": "Pod", "args": []any{"a", "\xff"}})
	require.ErrorContains(t, err, `"args[1]" is not UTF-8`)
}
