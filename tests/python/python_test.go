// Package python runs the tests of the collection's Python: the unit tests, and the contract with Ansible's private names.
package python

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func onEachAnsible(t *testing.T, test func(t *testing.T, h *harness.H)) {
	t.Parallel()
	sets := harness.Ansibles()
	if len(sets) > 1 {
		sets = append(sets, "ansible-2.19")
	}
	for _, set := range sets {
		t.Run(set, func(t *testing.T) {
			h := harness.Offline(t)
			h.Ansible = set
			test(t, h)
		})
	}
}

func TestUnits(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.Env["PYTHONPATH"] = h.Env["ANSIBLE_COLLECTIONS_PATH"]
		run := h.Command("python", "-B", "-m", "unittest", "discover", "--start-directory", filepath.Join(h.Checkout, "tests/python/unit")).OK()
		assert.Regexp(t, `Ran \d\d+ tests`, run.Stderr)
	})
}

func TestPrivateNamesOfAnsible(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"] = "kubego.core.plan", "plan.json"
		h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
		vaulted := h.WriteFile("vaulted", "plain text")
		h.Command("ansible-vault", "encrypt", vaulted).OK()

		run := h.Command("ansible-playbook", filepath.Join(h.Checkout, "tests/python/contract/playbook.yml"), "-v", "-e", "vaulted="+vaulted).OK()

		assert.Contains(t, run.Stderr, "printed from a thread\n")
		assert.NotContains(t, run.Output, "hidden at -v")
		assert.NotContains(t, run.Output, "WARNING")
		assert.Equal(t, true, h.ParseJSON(h.ReadFile("plan.json")).Get("complete"), "the async job's report reached the callback")
	})
}
