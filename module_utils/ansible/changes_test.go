package ansible

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChangesTellOnlyWhatWasAskedFor(t *testing.T) {
	const named = `"action": 1, "title": "thing a", "subject": {"name": "a", "server": "s"}, "notes": ["why", "how"]`
	for name, c := range map[string]struct {
		detail, want string
		unchanged    bool
	}{
		"not asked": {},
		"fields":    {detail: "fields", want: `[{` + named + `, "fields": [{"path": "p", "before": 0, "after": "a ********"}]}]`},
		"names":     {detail: "names", want: `[{` + named + `}]`},
		"actions":   {detail: "actions", want: `[{"action": 1}]`},
		"unknown":   {detail: "all", want: `[{"action": 1}]`},
		"unchanged": {detail: "fields", want: `[]`, unchanged: true},
	} {
		task := NewTask("sample")
		options, err := task.parseArgs([]byte(`{"_kubego": "` + base64.StdEncoding.EncodeToString([]byte(`{"changes": "`+c.detail+`"}`)) + `"}`))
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
			assert.NotContains(t, result, envelopeKey, name)
		} else {
			assert.JSONEq(t, `[{"changes": {"failed": false, "changes": `+c.want+`}}]`, string(result[envelopeKey]), name)
		}
	}
}
