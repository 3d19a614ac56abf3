package ansible

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLongTextPrintsWhatRenderDoes(t *testing.T) {
	type part struct {
		Text   string `json:"text"`
		hidden bool
	}
	type result struct {
		Lines  []string `json:"lines"`
		None   []string `json:"none"`
		Parts  []part   `json:"parts,omitzero"`
		Code   *int     `json:"code,omitempty"`
		Absent *int     `json:"absent,omitempty"`
	}
	texts := []string{"", "hunter2", "a hunter2 b", "\x00\t\r\n\"\\</>\x7f", "é\u0085\u2028😀", "a\xff\xc3"}
	for _, given := range []any{
		&result{Lines: texts, Parts: []part{{texts[2], true}, {}}, Code: new(0)}, &result{Parts: []part{}}, (*result)(nil), map[string]any{"skipped": true},
	} {
		task, failure := NewTask("test"), errors.New("hunter2 failed")
		task.Secret("hunter2")
		var out bytes.Buffer
		require.NoError(t, printLongText(&out, task, given, failure))
		assert.JSONEq(t, string(task.Render(given, failure)), out.String())
		assert.Regexp(t, `^[ -\x7f]+\n$`, out.String())
	}
}
