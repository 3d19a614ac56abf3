package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestHelmIsRefusedBeforeItsFirstWrite(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBEGO_PLAN_KEY"] = key
	h.Playbook(newSite(t, h, `
		- kubego.core.helm: {name: "{{ item }}", namespace: "{{ ns }}", chart_ref: "{{ chart }}"}
		  loop: [value, hook, dropped, secret, kept]`).playbook, "-i", "localhost,", "-c", "local").OK()
	s := newSite(t, h, `
		- name: install
		  kubego.core.helm: {name: new, namespace: "{{ ns }}-new", create_namespace: true, chart_ref: "{{ chart }}", values: {replicas: "{{ 1 if mutated else 0 }}"}}
		- name: value
		  tags: value
		  kubego.core.helm: {name: value, namespace: "{{ ns }}", chart_ref: "{{ chart }}", disable_hook: true, values: {color: "{{ color | default('blue') }}", replicas: "{{ 2 if mutated else 1 }}"}}
		- name: hook
		  kubego.core.helm: {name: hook, namespace: "{{ ns }}", chart_ref: "{{ chart }}", values: {color: blue, hookColor: "{{ 'pink' if mutated else 'red' }}"}}
		- name: dropped
		  kubego.core.helm: {name: dropped, namespace: "{{ ns }}", chart_ref: "{{ chart }}", values: {color: blue, extra: "{{ not mutated }}"}}
		- name: secret
		  kubego.core.helm: {name: secret, namespace: "{{ ns }}", chart_ref: "{{ chart }}", values: {database: "{{ 'theirs' if mutated else 'ours' }}"}}
		- name: uninstall
		  kubego.core.helm: {name: "{{ 'value' if mutated else 'kept' }}", namespace: "{{ ns }}", state: absent}`)
	s.preview()
	s.refused(s.apply(mutated...), map[string]string{
		"install":   "spec.replicas: planned 0, actual 1",
		"value":     "spec.replicas: planned 0 -> 1, actual 0 -> 2",
		"hook":      "data.color: planned (digest",
		"dropped":   "delete ConfigMap " + h.Namespace + "/dropped-extra",
		"secret":    "data.url: planned ******** -> ********",
		"uninstall": "delete release " + h.Namespace + "/value",
	})
	ended := s.allPassed(s.apply())
	assert.Contains(t, summaryOf(ended), "All that was planned was done.")
	assert.Equal(t, "blue", h.Get("configmap", "value").Get("data.color"))

	// Three objects change. Two of them have random parts, so the rehearsal's dry run is not theirs. Three reads are the rehearsal's own.
	unchecked := s.run(nil, "--tags", "value", "-e", "color=green")
	assert.LessOrEqual(t, len(ended.Task("value").Requests()), len(unchecked.Task("value").Requests())+3+2+3, "%v against %v", ended.Task("value").Requests(), unchecked.Task("value").Requests())
}

func TestAFailedUpgradeIsUndoneAndRepeatedUnderItsPlan(t *testing.T) {
	h := harness.New(t)
	s := newSite(t, h, `
		- kubego.core.helm: {name: app, namespace: "{{ ns }}", chart_ref: "{{ chart }}"}
		  when: first is defined
		- name: upgrade
		  kubego.core.helm:
		    name: app
		    namespace: "{{ ns }}"
		    chart_ref: "{{ chart }}"
		    values: {color: blue, replicas: 1}
		    atomic: "{{ mutated }}"
		    timeout: 1s
		  when: first is not defined`)
	s.allPassed(s.run(nil, "-e", "first=1"))
	assert.Contains(t, s.preview().Stdout, "Without KUBEGO_PLAN_KEY")
	ended := s.apply(mutated...)
	assert.NotContains(t, ended.Task("upgrade").Msg(), "reviewed plan")
	assert.Equal(t, "red", h.Get("configmap", "app").Get("data.color"))
	assert.Contains(t, summaryOf(ended), "change ConfigMap "+h.Namespace+"/app\n")
	s.allPassed(s.apply())
	assert.Equal(t, "blue", h.Get("configmap", "app").Get("data.color"))
}

func TestAChartWithCRDsAndACertificateIsHeld(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBEGO_PLAN_KEY"] = key
	group := h.Namespace + ".example.com"
	t.Cleanup(func() { h.Kubectl("delete", "crd", "things."+group, "--ignore-not-found", "--wait=false") })
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: things, version: 1.0.0}")
	h.WriteFile("chart/crds/things.yaml", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.`+group+`}, spec: {
  group: `+group+`, scope: Namespaced, names: {kind: Thing, plural: things},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	h.WriteFile("chart/templates/thing.yaml", `{{- $ca := genCA "things" 1 }}
apiVersion: `+group+`/v1
kind: Thing
metadata: {name: one}
spec:
  size: {{ .Values.size }}
  caBundle: {{ $ca.Cert | b64enc }}
  config: |
    mode: {{ .Values.mode }}
    {{- $ca.Key | nindent 4 }}`)
	s := newSite(t, h, `
		- name: install
		  kubego.core.helm:
		    name: things
		    namespace: "{{ ns }}"
		    chart_ref: ./chart
		    values: {size: 1, mode: "{{ 'open' if mutated else 'closed' }}"}
		    wait_for: "{{ [{'kind': 'Thing', 'jsonpath': '.status.never'}] if stuck is defined else omit }}"
		    wait: "{{ stuck is defined }}"
		    timeout: 1s`)
	s.preview()
	s.refused(s.apply(mutated...), map[string]string{"install": "spec.config"})
	assert.Contains(t, s.apply("-e", "stuck=1").Task("install").Msg(), "status.never")
	s.allPassed(s.apply())
}

func TestEachOfSeveralReleasesIsHeld(t *testing.T) {
	h := harness.New(t)
	s := newSite(t, h, `
		- name: releases
		  kubego.core.helm_releases:
		    namespace: "{{ ns }}"
		    chart_ref: "{{ chart }}"
		    prune_set: all
		    releases: [{name: one}, {name: two, needs: [one], values: {replicas: "{{ 1 if mutated else 0 }}"}}]`)
	s.preview()
	assert.Contains(t, s.apply(mutated...).Task("releases").Msg(), "spec.replicas: planned 0, actual 1")
	assert.Nil(t, h.Get("secret", "sh.helm.release.v1.two.v1"))
	assert.NotContains(t, summaryOf(s.allPassed(s.apply())), "/two")
	assert.NotNil(t, h.Get("deployment", "two"))
}
