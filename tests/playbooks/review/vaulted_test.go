package review_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestVaultedFilesShowNoValues(t *testing.T) {
	h := harness.New(t)
	h.Env["ANSIBLE_VAULT_PASSWORD_FILE"] = h.WriteFile("password", "password")
	pod := "{spec: {restartPolicy: Never, containers: [{name: main, image: busybox, env: [{name: LICENCE, value: %s}]}]}}"
	write := func(word string) {
		secret := "hunter-" + word
		h.WriteFile("files/all/plain.yml", "{kind: ConfigMap, metadata: {name: plain}, data: {a: public-"+word+"}}")
		h.Command("ansible-vault", "encrypt",
			h.WriteFile("files/all/closed.yml", "{kind: List, items: [{kind: PodTemplate, metadata: {name: closed}, template: "+fmt.Sprintf(pod, secret)+"}]}"),
			h.WriteFile("templates/rendered.j2", "{kind: ConfigMap, metadata: {name: rendered}, data: {a: "+secret+"}}"),
			h.WriteFile("files/settings.env", "LICENCE="+secret),
			h.WriteFile("files/service.yml", "{metadata: {annotations: {a: "+secret+"}}, spec: {clusterIP: None}}"),
			h.WriteFile("files/job.yml", "spec: {template: "+fmt.Sprintf(pod, secret)+"}"),
		).OK()
	}
	s := newSite(t, h, `
		- {name: folder, kubego.core.k8s: {src: all, apply: true}}
		- {name: template, kubego.core.k8s: {template: rendered.j2}}
		- {name: env file, kubego.core.k8s_configmap: {namespace: "{{ ns }}", name: settings, from_env_file: settings.env}}
		- {name: service, kubego.core.k8s_service: {namespace: "{{ ns }}", name: web, src: service.yml}}
		- {name: job, kubego.core.k8s_job: {namespace: "{{ ns }}", name: once, src: job.yml}, when: ansible_check_mode}`)
	write("one")
	created := s.allPassed(s.run(nil, "--diff", "-v"))
	assert.Contains(t, created.Stdout, "public-one")
	assert.NotContains(t, created.Stdout, "hunter")

	write("two")
	h.Env["KUBEGO_PLAN_KEY"] = key
	previewed := s.preview("--diff")
	assert.NotContains(t, previewed.Stdout+h.ReadFile(s.file), "hunter")
	plan := h.ParseJSON(h.ReadFile(s.file))
	assert.Equal(t, "template.spec.containers[name=main].env[name=LICENCE].value", plan.Get("changes.0.fields.0.path"))
	assert.Equal(t, "public-two", plan.Get("changes.1.fields.0.after"))
	assert.Len(t, plan.List("changes"), 6)

	write("three")
	refused := s.apply()
	s.refused(refused, map[string]string{"folder": "LICENCE", "template": "data.a", "env file": "data.LICENCE", "service": "annotations.a"})
	assert.NotContains(t, refused.Stdout, "hunter")

	write("two")
	s.allPassed(s.apply())
	assert.Equal(t, 4, strings.Count(h.Kubectl("get", "configmaps,podtemplates,services", "-o", "json"), `"hunter-two"`))

	ended := newSite(t, h, `
		- {name: wait, kubego.core.k8s: {src: all/closed.yml, wait: true, wait_timeout: 1, wait_condition: {type: Never}}}
		- {name: hashed, kubego.core.k8s: {template: rendered.j2, append_hash: true, prune_set: set}}
		- {name: prune, kubego.core.k8s: {src: all, prune_set: set}}
		- {name: absent, kubego.core.k8s_configmap: {namespace: "{{ ns }}", name: settings, from_files: [a=settings.env], state: absent}}`).run(nil, "--diff")
	assert.True(t, ended.Task("wait").Failed())
	assert.Equal(t, "closed", ended.Task("wait").Get("result.metadata.name"))
	assert.Len(t, ended.Task("prune").List("pruned"), 1)
	assert.True(t, ended.Task("absent").Changed())
	assert.NotContains(t, ended.Stdout, "hunter")
}
