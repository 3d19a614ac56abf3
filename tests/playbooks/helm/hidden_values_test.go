package helm

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestHiddenValuesAreInNoDiffAndNoPlan(t *testing.T) {
	h := harness.New(t)
	write(t, h, "chart", files{"Chart.yaml": chartYAML("app", "0.1.0"), "templates/all.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  url: postgres://shop:{{ urlquery .Values.db.password }}@{{ .Values.host }}/shop
  login: {{ printf "shop:%s" .Values.db.password | b64enc }}
  token: {{ dict "token" .Values.token | toJson | quote }}
  licence: licence-s3cr3t-{{ .Release.Revision }}
  {{ with .Values.retired }}retired: {{ . }}{{ end }}
`})
	h.WriteFile("files/first.yml", "{db: {password: 'first/s3cr3t'}, retired: retired-s3cr3t}")
	h.WriteFile("files/second.yml", "{db: {password: 'second/s3cr3t'}}")
	h.WriteFile("files/plain.yml", "host: old-host")
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
	h.Command("ansible-vault", "encrypt", "files/first.yml", "files/second.yml").OK()
	h.Env["ANSIBLE_CALLBACKS_ENABLED"], h.Env["KUBEGO_PLAN_FILE"], h.Env["KUBEGO_PLAN_MARKDOWN"] = "kubego.core.plan", "plan.json", "plan.md"
	h.WriteFile("site.yml", `
- hosts: localhost
  gather_facts: false
  module_defaults:
    kubego.core.helm: {name: app, namespace: `+h.Namespace+`, chart_ref: ./chart, hidden_fields: [token, data.licence, tokn]}
  tasks:
    - kubego.core.helm: {values_files: [plain.yml, first.yml], values: {token: 'first"s3cr3t'}}
    - kubego.core.helm: &upgrade {values_files: [second.yml], values: {token: 'second"s3cr3t', host: new-host}}
      check_mode: true
    - kubego.core.helm: *upgrade
    - kubego.core.k8s: {kind: ConfigMap, name: app, namespace: `+h.Namespace+`, definition: {data: {url: hand-s3cr3t}}}
      no_log: true
    - kubego.core.helm: {<<: *upgrade, repair_drift: true}
    - kubego.core.helm_rollback: {name: app, namespace: `+h.Namespace+`, hidden_fields: [data.licence]}
    - kubego.core.helm: {state: absent, hidden_fields: [data.licence]}
`)
	run := h.Command("ansible-playbook", "--diff", "site.yml").OK()

	assert.Contains(t, run.Stderr, "hidden_fields hides nothing at tokn,")
	for name, text := range (files{"output": run.Stdout + run.Stderr, "JSON": h.ReadFile("plan.json"), "Markdown": h.ReadFile("plan.md")}) {
		assert.NotContains(t, text, "s3cr3t", name)
		assert.NotContains(t, text, base64.StdEncoding.EncodeToString([]byte("shop:first/s3")[:12]), name)
		assert.NotContains(t, text, base64.StdEncoding.EncodeToString([]byte("shop:second/s3")[:12]), name)
		for _, field := range []string{"data.login", "data.token", "data.licence", "data.retired"} {
			assert.Contains(t, text, field, name)
		}
		assert.Contains(t, text, "shop:******** (before)@old-host", name)
		assert.Contains(t, text, "shop:******** (after)@new-host", name)
	}
	assert.Equal(t, 2, strings.Count(run.Stdout, "shop:********@old-host"), "the install and the uninstall")
}
