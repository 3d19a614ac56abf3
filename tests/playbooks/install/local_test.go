package install

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestLocalAsync(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		run := h.Play(`
			- name: start waiting
			  kubego.core.k8s_info: {kind: ConfigMap, name: late, namespace: "{{ ns }}", wait: true, wait_timeout: 120}
			  async: 150
			  poll: 0
			  register: job
			- name: create
			  kubego.core.k8s:
			    definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: late, namespace: "{{ ns }}"}}
			  async: 120
			  poll: 1
			- name: collect
			  ansible.builtin.async_status: {jid: "{{ job.ansible_job_id }}"}
			  register: status
			  until: status is finished
			  retries: 120
			  delay: 1
		`, "-vvv")

		assert.True(t, run.Task("create").Changed())
		assert.Len(t, run.Task("collect").List("resources"), 1)
		assert.False(t, run.Task("collect").Changed())
		assert.Zero(t, uploads(run), "a local task runs the binary in place")
	})
}
