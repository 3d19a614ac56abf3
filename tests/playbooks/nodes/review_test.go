package nodes

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestADrainUnderAPlanEvictsWhatABudgetHeldInItsPreview(t *testing.T) {
	h := harness.New(t)
	h.Apply(boundPod(spareNode(t, h), "guarded", guarded, ""))
	protectByBudget(h, "guarded")
	const playbook = `
- hosts: localhost
  gather_facts: false
  tasks:
  - name: drain
    kubego.core.k8s_drain: {name: "{{ ns }}", delete_options: {force: true, disable_eviction: "{{ deletes is defined }}"}}`
	file := filepath.Join(t.TempDir(), "plan.json")
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", file
	h.Playbook(playbook, "--check").OK()

	h.Env["KUBEGO_PLAN_EXPECT"] = file
	assert.Contains(t, h.Playbook(playbook, "-e", "deletes=1").Task("drain").Msg(), "eviction: planned true, actual not set")
	assert.Equal(t, []string{"guarded"}, podNames(h))
	h.Kubectl("delete", "pdb", "keep-all")
	h.Playbook(playbook).OK()
	assert.Empty(t, podNames(h))
}
