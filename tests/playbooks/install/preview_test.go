package install

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestPreviewPassesFromTheControllerToARemoteHost(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		s := startTarget(t, h, "", "")
		run := s.playbook(map[string]map[string]any{"remote": {}}, `
			- hosts: targets
			  gather_facts: false
			  tasks:
			    - {name: there, kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-a", kubeconfig: `+s.kubeconfig+`}}
			    - {name: here, delegate_to: localhost, kubego.core.k8s: {kind: ServiceAccount, name: app, namespace: "{{ ns }}-a"}}
			    - {name: there again, kubego.core.k8s_token: {name: app, namespace: "{{ ns }}-a", kubeconfig: `+s.kubeconfig+`}}
		`, "--check").OK()
		assert.True(t, run.Task("here").Changed())
		assert.NotEmpty(t, run.Task("there again").Warnings())
	})
}
