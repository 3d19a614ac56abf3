package ansible

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChangesTellOnlyWhatWasAskedFor(t *testing.T) {
	const named = `"action": 1, "title": "thing a", "subject": {"name": "a", "server": "s"}, "notes": ["why", "how"]`
	for name, c := range map[string]struct {
		args, want string
		unchanged  bool
	}{
		"not asked": {args: `{}`},
		"fields":    {args: `{"_kubego_changes": "fields"}`, want: `[{` + named + `, "fields": [{"path": "p", "before": 0, "after": "a ********"}]}]`},
		"names":     {args: `{"_kubego_changes": "names"}`, want: `[{` + named + `}]`},
		"actions":   {args: `{"_kubego_changes": "actions"}`, want: `[{"action": 1}]`},
		"unknown":   {args: `{"_kubego_changes": "all"}`, want: `[{"action": 1}]`},
		"unchanged": {args: `{"_kubego_changes": "fields"}`, want: `[]`, unchanged: true},
	} {
		task := NewTask("sample")
		options, err := task.parseArgs([]byte(c.args))
		require.NoError(t, err)
		assert.Empty(t, options, name)
		task.Secret("hunter2")
		task.ShareSubject(map[string]string{"server": "s"})
		subject := map[string]string{"name": "a"}
		task.AddChange(Change{Action: Updated, Title: "thing a", Subject: subject, Notes: []string{"how"}, Fields: []Field{{"p", 0, "a hunter2"}}})
		task.AmendChange(Change{Action: Deleted, Subject: subject, Notes: []string{"why"}})
		if !c.unchanged {
			task.SetChanged()
		}
		var result map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(task.Render(nil, nil), &result))
		if c.want == "" {
			assert.NotContains(t, result, changesKey, name)
		} else {
			assert.JSONEq(t, `{"failed": false, "changes": `+c.want+`}`, string(result[changesKey]), name)
		}
	}
}
