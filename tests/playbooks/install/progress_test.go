package install

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// Each host waits for an object of its own name, side by side with the others.
func TestProgressOfALongTask(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		needSudo(h)
		temporary := openFolder(t, h, "temporary")
		inventory := h.WriteFile("hosts.yml", `
all:
  vars: {ansible_connection: local, ansible_system_tmpdirs: [`+temporary+`], config: `+ownedBy(t, h, nobody)+`}
  hosts:
    plain:
    other-user: {ansible_become: true, ansible_become_user: nobody}
    turned-off: {kubego_progress: "{{ false }}"}
    private:
    typo: {kubego_progress: never}
`)
		run := h.Playbook(`
- hosts: all
  gather_facts: false
  tasks:
    - name: wait
      kubego.core.k8s_info: {kubeconfig: "{{ config }}", kind: ConfigMap, namespace: "{{ ns }}", name: "{{ inventory_hostname }}", wait: true, wait_timeout: 12}
      no_log: "{{ inventory_hostname == 'private' }}"
      ignore_errors: true
`, "-i", inventory).OK()

		for _, host := range []string{"plain", "other-user"} {
			assert.Regexp(t, `(?m)^\[`+host+`\] ConfigMap `+h.Namespace+`/`+host+`: nothing matches yet \(\d+s of 12s\)$`, run.Stderr)
		}
		assert.NotRegexp(t, `\[(turned-off|private)\] ConfigMap`, run.Stderr)
		assert.NotContains(t, run.Stdout, "nothing matches yet")
		assert.False(t, run.TaskOn("private", "wait").Failed())
		assert.Contains(t, run.TaskOn("typo", "wait").Msg(), "kubego_progress must be true or false")
		assert.Empty(t, names(t, h.Env["TMPDIR"], "*"))
		assert.Equal(t, []string{"kubego-65534"}, names(t, temporary, "*"), "only the cached binary stays")
	})
}
