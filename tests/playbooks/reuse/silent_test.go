package reuse

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestTheTaskAfterTheKeptConnectionsDiedSilently(t *testing.T) {
	t.Parallel()
	const generate = `kubego.core.k8s: {kind: ConfigMap, generate_name: a-, namespace: "{{ ns }}"}`
	for name, c := range map[string]struct {
		task             string
		writes, commands int
	}{
		"a command":                        {task: `{name: after, raw: hostname}`, commands: 3},
		"a write that is unsafe to repeat": {task: locally(`{name: after, ` + generate + `}`), writes: 1, commands: 2},
		"a read":                           {task: locally(`{name: after, ` + read + `, environment: {K8S_AUTH_REQUEST_TIMEOUT: 15}}`), commands: 2},
	} {
		t.Run(name, func(t *testing.T) {
			h := startBox(t)
			relay := h.Relay(0)
			h.Env["KUBECONFIG"] = h.Plugin(relay.Server, "token="+h.AdminToken()).Kubeconfig
			task, await, open := gate(t, h)
			playbook := h.StartPlaybook(inBox(locally(`{`+read+`}`), locally(task), c.task))
			await()
			relay.Silence()
			open()
			after := playbook.Wait().OK().Task("after")
			assert.Len(t, audited(t, h), c.commands)
			if c.commands == 2 {
				assert.Len(t, harness.Writes(after.Requests()), c.writes)
			}
		})
	}
}
