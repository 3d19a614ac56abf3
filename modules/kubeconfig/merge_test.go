package kubeconfig

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/ansible"
)

func TestEntryBehaviors(t *testing.T) {
	const other, old = `{"name": "other", "user": {}}`, `{"name": "me", "user": {"token": "old", "client-key": "file"}}`
	for name, c := range map[string]struct{ entry, behavior, settings, want string }{
		"merge":             {"me", "merge", `token: new`, `, {"name": "me", "user": {"token": "new", "client-key": "file"}}`},
		"null removes":      {"me", "merge", `token: null`, `, {"name": "me", "user": {"client-key": "file"}}`},
		"data drops a file": {"me", "merge", `client-key-data: a2V5`, `, {"name": "me", "user": {"token": "old", "client-key-data": "a2V5"}}`},
		"replace":           {"me", behaviorReplace, `token: new`, `, {"name": "me", "user": {"token": "new"}}`},
		"keep":              {"me", behaviorKeep, `token: new`, `, ` + old},
		"keep adds":         {"you", behaviorKeep, `token: new`, `, ` + old + `, {"name": "you", "user": {"token": "new"}}`},
		"remove":            {"me", behaviorRemove, ``, ``},
		"remove a stranger": {"you", behaviorRemove, ``, `, ` + old},
	} {
		t.Run(name, func(t *testing.T) {
			content, err := parse([]byte(`{"users": [` + other + `, ` + old + `]}`))
			require.NoError(t, err)
			settings, err := parse([]byte(c.settings))
			require.NoError(t, err)
			o := options{Users: []userEntry{{header{c.entry, c.behavior}, settings}}}
			edited, err := o.edit(ansible.NewTask(""), content)
			require.NoError(t, err)
			got, err := json.Marshal(edited["users"])
			require.NoError(t, err)
			assert.JSONEq(t, `[`+other+c.want+`]`, string(got))
			untouched, err := json.Marshal(content["users"])
			require.NoError(t, err)
			assert.JSONEq(t, `[`+other+`, `+old+`]`, string(untouched))
		})
	}
}
