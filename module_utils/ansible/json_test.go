package ansible

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStringsKeepBytesThatAreNotUTF8(t *testing.T) {
	for input, want := range map[string]any{
		"[\"\xff\\u0000é\\u00e9\", {\"k\x80\": [\"\xc3\"]}]": []any{"\xff\x00éé", map[string]any{"k\x80": []any{"\xc3"}}},
		`["\udcff\uDC80", 1]`:        []any{"\xff\x80", json.Number("1")},
		`["\ud83d\udc80", "\ufffd"]`: []any{"💀", "\ufffd"},
		`["\\udcff\"\n"]`:            []any{"\\udcff\"\n"},
		`['\udcff\xe9"', 'é\\']`:     []any{"\xffé\"", `é\`},
		"['\xff', None]":             []any{"\xff", nil},
	} {
		assert.Equal(t, want, ParseLiteral(input), input)
	}
}

func TestOnlyOptionsThatCarryBytesAcceptThem(t *testing.T) {
	type entry struct {
		Name string `opt:"name"`
		Body string `opt:"body,bytes"`
	}
	type options struct {
		Path    string         `opt:"path,path"`
		Free    any            `opt:"free,bytes"`
		Words   []string       `opt:"words"`
		Values  map[string]any `opt:"values"`
		Entries []entry        `opt:"entries"`
	}
	bindEnvelope := func(args string) (got options, err error) {
		task := NewTask("sample")
		values, err := task.parseArgs([]byte(`{"_kubego": "` + base64.StdEncoding.EncodeToString([]byte(`{"args": `+args+`}`)) + `"}`))
		require.NoError(t, err)
		return got, task.Bind(values, &got, Rules{})
	}

	got, err := bindEnvelope("{\"path\": \"\xe9\", \"free\": {\"a\": [\"\xff\"]}, \"entries\": [\"name=é body=\xfe\"]}")
	require.NoError(t, err)
	assert.Equal(t, options{Path: "\xe9", Free: map[string]any{"a": []any{"\xff"}}, Entries: []entry{{"é", "\xfe"}}}, got)

	for args, option := range map[string]string{
		"{\"words\": [\"a\", \"\xff\"]}":         "words",
		"{\"values\": {\"a\": [{\"\xff\": 1}]}}": "values",
		`{"values": "{'a': '\\udcff'}"}`:         "values",
		"{\"entries\": [{\"name\": \"a\xff\"}]}": "entries.name",
	} {
		_, err := bindEnvelope(args)
		assert.ErrorContains(t, err, "argument '"+option+"' holds bytes that are not UTF-8")
	}
}

// FuzzBytesToRunes checks that the detour for raw bytes accepts what encoding/json accepts, and leaves text as it is.
func FuzzBytesToRunes(f *testing.F) {
	for _, seed := range []string{`{"é\u00e9": ["\ud83d\udc80\\u00e9\u0022"]}`, `"\ud800"`, `"\u12`, `"\`, `"\é"`, `\u00e9`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var want, got any
		wantErr, err := json.Unmarshal([]byte(input), &want), json.Unmarshal(bytesToRunes(input), &got)
		require.Equal(t, wantErr == nil, err == nil)
		if err == nil && utf8.ValidString(input) && !strings.Contains(strings.ToLower(input), `\udc`) {
			assert.Equal(t, want, runesToBytes(got))
		}
	})
}
