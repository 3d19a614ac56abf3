package install

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestValuesFilesOnARemoteHost(t *testing.T) {
	onEachAnsible(t, func(t *testing.T, h *harness.H) {
		s := startTarget(t, h, "", "")
		// sshd starts in the account's real home.
		s.vars["ansible_shell_executable"] = s.fake("sh", `cd && exec /bin/sh "$@"`)
		for name, text := range map[string]string{
			"target/home/app/Chart.yaml":           "{apiVersion: v2, name: app, version: 0.1.0}",
			"target/home/app/templates/shown.yaml": "{{ toYaml .Values }}",
			"target/home/both.yml":                 "both: target",
			"files/both.yml":                       "$ANSIBLE_VAULT;1.1;AES256\n00",
			"files/secret.yml":                     "secret: decrypted",
		} {
			h.WriteFile(name, text+"\n")
		}
		h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
		h.Command("ansible-vault", "encrypt", "files/secret.yml").OK()
		h.WriteFile("target/home/vaulted.yml", h.ReadFile("files/secret.yml"))

		run := s.playbook(map[string]map[string]any{"host": {"ansible_pipelining": false}}, `
			- hosts: targets
			  gather_facts: false
			  tasks:
			    - {name: found, kubego.core.helm_template: {chart_ref: ./app, values_files: [both.yml, secret.yml]}}
			    - name: vaulted
			      kubego.core.helm_template: {chart_ref: ./app, values_files: [vaulted.yml]}
			      ignore_errors: true
		`).OK()

		assert.Contains(t, run.Task("found").Text("stdout"), "both: target\nsecret: decrypted")
		assert.Contains(t, run.Task("vaulted").Msg(), "only a file on the controller can be decrypted")
		// Ansible uploads a module from a file on the controller. Only the task with nothing decrypted may do so.
		assert.Len(t, regexp.MustCompile(`PUT \S+ TO \S+launcher`).FindAllString(run.Output, -1), 1)
	})
}
