package random

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// plan is the part of the callback's JSON file that is judged.
type plan struct {
	Changes []change
	Reasons []reason `json:"incomplete_reasons"`
}

type change struct {
	Action  string
	Subject struct{ Type, Kind, Namespace, Name string }
	PartOf  string `json:"part_of"`
	Fields  []field
	Notes   []string
	Tasks   []struct{ Name string }

	Failed, Temporary bool
}

type field struct {
	Path          string
	Before, After any
}

type reason struct {
	Reason, Message string
	Task            *struct{ Name string }
}

// outcome is one playbook's share of a run.
type outcome struct {
	plan
	// failures maps the name of each task that failed to its message.
	failures map[string]string
	// warnings maps the name of each task to its warnings.
	warnings map[string][]string
	// writes are those that the server took.
	writes        []harness.Request
	before, after snapshot
}

// run gives playbooks of different sites to one ansible-playbook, whose start takes longer than a playbook's tasks.
// It returns each one's outcome, and the path of the plan's file. The harness fails the test if a preview writes.
func run(t *testing.T, h *harness.H, playbooks []*playbook, env map[string]string, args ...string) ([]outcome, string) {
	t.Helper()
	outcomes := make([]outcome, len(playbooks))
	var plays []object
	for i, p := range playbooks {
		plays, outcomes[i].before = append(plays, p.play()), p.site.settled()
	}
	text, err := json.Marshal(plays)
	require.NoError(t, err)

	file, usual := filepath.Join(t.TempDir(), "plan.json"), maps.Clone(h.Env)
	maps.Copy(h.Env, map[string]string{"ANSIBLE_CALLBACKS_ENABLED": "kubego.core.plan", "KUBEGO_PLAN_FILE": file})
	maps.Copy(h.Env, env)
	earlier := len(h.Requests())
	ended := h.Playbook(string(text), args...).OK()
	h.Env = usual
	writes := harness.Writes(h.Requests()[earlier:])
	var whole plan
	require.NoError(t, json.Unmarshal([]byte(h.ReadFile(file)), &whole))

	for i, p := range playbooks {
		o := &outcomes[i]
		owns := func(task string) bool { return strings.HasPrefix(task, p.name+":") }
		o.Changes = only(whole.Changes, func(c change) bool { return owns(c.Tasks[0].Name) })
		o.Reasons = only(whole.Reasons, func(r reason) bool { return r.Task == nil || owns(r.Task.Name) })
		o.failures, o.warnings, o.after = map[string]string{}, map[string][]string{}, o.before
		for _, task := range ended.Tasks {
			if owns(task.Name) && task.Failed() {
				o.failures[task.Name] = task.Msg()
			}
			if owns(task.Name) {
				o.warnings[task.Name] = task.Warnings()
				o.writes = append(o.writes, only(writes, func(w harness.Request) bool {
					return w.ResponseStatus.Code < 300 && !w.Received.Before(task.Start) && !w.Received.After(task.End)
				})...)
			}
		}
		if len(o.writes) > 0 {
			o.after = p.site.settled()
		}
	}
	return outcomes, file
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
