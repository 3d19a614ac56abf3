package rendermatch

import (
	"encoding/base64"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

type object = map[string]any

func TestFits(t *testing.T) {
	encode := func(text string) any { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, c := range []struct {
		name    string
		value   any
		samples []any
		want    bool
	}{
		{"one sample proves nothing random", "abc", []any{"xyz"}, false},
		{"steady samples", "abc", []any{"xyz", "xyz"}, false},
		{"a random word", "user=abc host=a", []any{"user=def host=a", "user=ghi host=a"}, true},
		{"an edit beside it", "user=abc host=b", []any{"user=def host=a", "user=ghi host=a"}, false},
		{"text removed after it", "abc extra", []any{"def", "ghi"}, false},
		{"a line removed", "abc\nextra", []any{"def", "ghi"}, false},
		{"an edit inside base64", encode("abc:b"), []any{encode("def:a"), encode("ghi:a")}, false},
		{"a number of varying width", "wait 7s", []any{"wait 12s", "wait 345s"}, true},
		{"an edited number beside it", "7s of 9", []any{"12s of 8", "345s of 8"}, false},
		{"a string that came out as a number", int64(123), []any{"a4c", "d5f"}, true},
		{"a random key", object{"abc": "1", "k": "v"}, []any{object{"xef": "1", "k": "v"}, object{"ghi": "1", "k": "v"}}, true},
		{"a removed key", object{"a": "abc", "b": "v"}, []any{object{"a": "def"}, object{"a": "ghi"}}, false},
		{"a renamed key", object{"a": "abc"}, []any{object{"b": "def"}, object{"b": "ghi"}}, false},
		{"a removed item", []any{"abc", "v"}, []any{[]any{"def"}, []any{"ghi"}}, false},
		{"a flipped switch", []any{"abc", true}, []any{[]any{"def", false}, []any{"ghi", false}}, false},
		{"a changed type", []any{"abc", "1"}, []any{[]any{"def", int64(1)}, []any{"ghi", int64(1)}}, false},
		{"an emptied table", object{}, []any{object{"a": "def"}, object{"a": "ghi"}}, false},
	} {
		assert.Equal(t, c.want, Fits(c.value, c.samples), c.name)
	}
}

func TestRandomTextFitsAndNoEditDoes(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	render := func(host string) any {
		hex := func() string { return strconv.FormatUint(source.Uint64()|1<<63, 16)[1:] }
		return "db://" + hex() + "@" + host + "/" + hex()
	}
	for range 500 {
		var samples []any
		for range 8 {
			samples = append(samples, render("host1"))
			assert.False(t, Fits(render("host2"), samples))
		}
		assert.True(t, Fits(render("host1"), samples))
	}
}

func FuzzFits(f *testing.F) {
	f.Add("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----", "LS0tLS1CRUdJTi", "\xff\n1")
	f.Fuzz(func(t *testing.T, value, a, b string) {
		Fits(value, []any{a, b})
		assert.Equal(t, value == a, Fits(value, []any{a, a}))
	})
}

func TestDiffersOnlyBy(t *testing.T) {
	without := []any{object{"address": "none", "host": "two"}}
	with := []any{object{"address": "10.0.0.2", "host": "two", "late": true}}
	assert.True(t, DiffersOnlyBy(object{"address": "none", "host": "two"}, with, without), "rendered without the input")
	assert.True(t, DiffersOnlyBy(object{"address": "10.0.0.1", "host": "two", "late": true}, with, without), "the input has changed")
	assert.False(t, DiffersOnlyBy(object{"address": "10.0.0.1", "host": "one", "late": true}, with, without), "another one has too")
	assert.False(t, DiffersOnlyBy(object{"address": "10.0.0.2", "host": "two", "late": true, "dropped": 1}, with, without), "a part is gone either way")
}
