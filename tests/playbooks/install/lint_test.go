package install

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

const soundPlay = `- name: Deploy with COLLECTION
  hosts: localhost
  module_defaults:
    group/COLLECTION.k8s:
      kind: ConfigMap
  tasks:
    - name: Take a required option from the defaults
      COLLECTION.k8s_info:
        wait: "{{ patient }}"
    - name: Use templates in a list and a dictionary
      COLLECTION.k8s:
        merge_type: "{{ merge_types }}"
        wait_condition:
          status: "{{ status }}"
    - name: Use templates under aliases
      COLLECTION.helm:
        name: app
        state: "{{ state }}"
        verify_ssl: "{{ verify }}"
`

const faultyPlay = `- name: Make mistakes
  hosts: localhost
  tasks:
    - name: Misspell an option
      kubego.core.k8s:
        namepsace: shop
    - name: Misspell a choice
      kubego.core.helm:
        state: presnt
    - name: Give text for a number
      kubego.core.k8s_scale:
        replicas: many
`

func TestAnsibleLintFaultsOnlyMistakes(t *testing.T) {
	h := harness.Offline(t)
	h.Ansible = "ansible-lint"
	h.WriteFile("site.yml", "---\n"+faultyPlay+
		strings.ReplaceAll(soundPlay, "COLLECTION", "kubernetes.core")+strings.ReplaceAll(soundPlay, "COLLECTION", "kubego.core"))
	run := h.Command("ansible-lint", "--offline", "--nocolor", "--format=pep8", "--project-dir=.", "site.yml").OK()
	assert.Regexp(t, `^site.yml:5: args.*namepsace.*\nsite.yml:8: args.*presnt.*\nsite.yml:11: args.*'replicas'.*\n$`, run.Stdout)
	assert.NotRegexp(t, "Unable to|Ignored exception", run.Stderr)
}
