package diff

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFields(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"zero values are values": {"{a: {b: 1, c: true, d: x}}", "{a: {b: 0, c: false, d: ''}}", []string{"a.b: 1 0", "a.c: true false", `a.d: "x" ""`}},
		"a new dictionary":       {"{}", "{labels: {example.com/a: b}}", []string{`labels[example.com/a]: null "b"`}},
		"an empty dictionary":    {"{v: {hostPath: {path: /}}}", "{v: {emptyDir: {}}}", []string{"v.emptyDir: null {}", `v.hostPath.path: "/" null`}},
		"another type":           {"{a: {b: 1}}", "{a: [1]}", []string{`a: {"b":1} [1]`}},
		"a null is not set":      {"{a: null}", "{}", nil},
		"a list of scalars":      {"{args: [a, b]}", "{args: [a, c]}", []string{`args: ["a","b"] ["a","c"]`}},
		"items by name": {
			"{c: [{name: old}, {name: web, image: a}]}", "{c: [{name: web, image: b}, {name: new}]}",
			[]string{`c[name=old]: {"name":"old"} null`, `c[name=web].image: "a" "b"`, `c[name=new]: null {"name":"new"}`},
		},
		"named items in a new order": {"{c: [{name: a}, {name: b}]}", "{c: [{name: b}, {name: a}]}", []string{`c[*].name: ["a","b"] ["b","a"]`}},
		"a name that repeats":        {"{c: [{name: a, v: 1}, {name: a, v: 2}]}", "{c: [{name: a, v: 3}, {name: a, v: 2}]}", []string{"c[0].v: 1 3"}},
		"an item put in front":       {"{t: [{key: b}]}", "{t: [{key: a}, {key: b}]}", []string{`t[0]: null {"key":"a"}`}},
		"one of two equal items":     {"{t: [{key: a}, {key: a}]}", "{t: [{key: a}]}", []string{`t[1]: {"key":"a"} null`}},
		"other items in a new order": {"{t: [{k: 1}, {k: 2}]}", "{t: [{k: 2}, {k: 1}]}", []string{`t: [{"k":1},{"k":2}] [{"k":2},{"k":1}]`}},
		"a Secret": {
			"{kind: Secret, data: {same: a, edited: b}}", "{kind: Secret, data: {same: a, edited: c, added: d}}",
			[]string{`data.added: null "********"`, `data.edited: "******** (before)" "******** (after)"`},
		},
		"a hidden field": {"{hidden: 1, a: 1}", "{hidden: 2, a: 2}", []string{"a: 1 2"}},
	} {
		spelled := func(value any) []byte {
			data, err := json.Marshal(value)
			require.NoError(t, err)
			return data
		}
		var got []string
		for _, field := range Fields(Objects("x", object(t, c.before), object(t, c.after), Hidden{{"hidden"}})) {
			got = append(got, fmt.Sprintf("%s: %s %s", field.Path, spelled(field.Before), spelled(field.After)))
		}
		assert.Equal(t, c.want, got, name)
	}
}
