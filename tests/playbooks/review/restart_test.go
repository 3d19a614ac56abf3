package review_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestRestartOnConfigKeepsToItsPlan(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBEGO_PLAN_KEY"] = key
	h.WriteFile("web/Chart.yaml", "{apiVersion: v2, name: web, version: 0.1.0}")
	deployment := func(name string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}, spec: {replicas: 0, selector: {matchLabels: {a: " + name + "}}, " +
			"template: {metadata: {labels: {a: " + name + "}}, spec: {containers: [{name: app, image: nginx, envFrom: [secretRef: {name: db}]}]}}}}"
	}
	h.WriteFile("web/templates/web.yaml", "# A comment keeps it from being taken for JSON.\n"+deployment("release"))
	s := newSite(t, h, `
		- kubego.core.k8s_secret: {name: db, namespace: "{{ ns }}", generate: ["{{ entry | default('first') }}"]}
		- name: helm
		  kubego.core.helm: {name: web, namespace: "{{ ns }}", chart_ref: ./web, restart_on_config: true}
		- name: k8s
		  kubego.core.k8s: {restart_on_config: true, definition: [`+deployment("one")+", "+deployment("two")+`]}`)
	for _, variables := range [][]string{nil, {"-e", "entry=second"}} {
		s.preview(variables...)
		ended := s.allPassed(s.apply(variables...))
		assert.Contains(t, summaryOf(ended), "All that was planned was done.")
		assert.True(t, ended.Task("helm").Changed() && ended.Task("k8s").Changed())
	}
	plan, err := os.ReadFile(s.file)
	require.NoError(t, err)
	assert.NotContains(t, string(plan), h.Get("secret", "kubego-config-key").Text("data.key"))

	s.preview("-e", "entry=second")
	h.Kubectl("patch", "secret", "db", "-p", `{"stringData": {"unreviewed": "value"}}`)
	s.refused(s.apply("-e", "entry=second"), map[string]string{"helm": "Deployment", "k8s": "Deployment"})
}
