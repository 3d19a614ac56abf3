package ansible

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChoices(t *testing.T) {
	module := moduleOf[struct {
		Heading string         `opt:"heading" choices:"n,s,e,w"`
		Answer  string         `opt:"answer" choices:"yes,no,ask"`
		Status  string         `opt:"status" choices:"True,False,Unknown"`
		Release string         `opt:"release" choices:"1.0,2.0"`
		Version uint16         `opt:"version" choices:"4,6"`
		Any     any            `opt:"any" choices:"auto,1"`
		Map     map[string]any `opt:"map" choices:"a"`
	}]()
	for args, want := range map[string]string{
		`{"heading": "f"}`:    "must be one of: n, s, e, w, got: f",
		`{"heading": 0}`:      "got: 0",
		`{"heading": "off"}`:  "got: off",
		`{"answer": false}`:   `"Answer":"no"`,
		`{"status": "true"}`:  `"Status":"True"`,
		`{"release": true}`:   "got: True",
		`{"version": "06"}`:   `"Version":6`,
		`{"version": 5}`:      "value of version must be one of: 4, 6, got: 5",
		`{"any": 1}`:          `"Any":1`,
		`{"any": 2}`:          "got: 2",
		`{"any": {}}`:         "got: a dictionary",
		`{"map": {"k": "a"}}`: `"Map":{"k":"a"}`,
		`{"map": {"k": "b"}}`: "value of map.k must be one of",
	} {
		assert.Contains(t, resultOf(t, module, args), want)
	}
}
