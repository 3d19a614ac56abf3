package install

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// runJob runs a playbook as AWX does, prints its events, and cancels a job that hangs.
const runJob = `
import sys, time, ansible_runner
deadline = time.time() + 120
job = ansible_runner.run(
    private_data_dir=".", playbook=sys.argv[1], quiet=True, cancel_callback=lambda: time.time() > deadline,
    event_handler=lambda event: print(event["event"], event["stdout"].strip(), flush=True))
print("status:", job.status)
`

func TestProgressUnderAnsibleRunner(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		playbook := h.WriteFile("job.yml", `
- hosts: localhost
  gather_facts: false
  tasks:
    - kubego.core.k8s_info: {kind: ConfigMap, namespace: `+h.Namespace+`, name: never, wait: true, wait_timeout: 12}
`)
		run := h.Command(h.Tool("ansible-runner", "python"), "-c", runJob, playbook).OK()

		assert.Regexp(t, `(?s)verbose ConfigMap \S+/never: nothing matches yet.*runner_on_ok.*status: successful`, run.Stdout)
		assert.NotContains(t, run.Output, "sys.stderr", "Ansible warns of a worker that writes there")
	})
}
