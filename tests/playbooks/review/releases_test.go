package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestEachOfManyReleasesIsHeldToThePlan(t *testing.T) {
	h := harness.New(t)
	fresh := h.Namespace + "-new"
	t.Cleanup(func() { _, _ = h.TryKubectl("", "delete", "--wait=false", "namespace", fresh) })
	h.WriteFile("service/Chart.yaml", "{apiVersion: v2, name: service, version: 1.0.0}")
	h.WriteFile("service/templates/objects.yaml", `apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  size: {{ .Values.size | quote }}
  {{- with .Values.uses }}
  address: {{ (lookup "v1" "Service" $.Release.Namespace .).spec.clusterIP | quote }}
  {{- end }}
`)
	s := newSite(t, h, `
		- name: platform
		  kubego.core.helm_releases:
		    namespace: "{{ ns }}-new"
		    create_namespace: true
		    chart_ref: ./service
		    prune_set: platform
		    wait: true
		    releases: "{{ listed[:count | default(4) | int] }}"
		  vars:
		    listed:
		      - {name: db, namespace: "{{ ns }}", values: {size: "{{ 2 if mutated else 1 }}"}}
		      - {name: web, namespace: "{{ ns }}", needs: [db], values: {uses: db, size: "{{ size | default(1) }}"}}
		      - {name: cache, labels: {team: "{{ team | default('shop') }}"}}
		      - {name: logs}`)
	outcomes := func(run *harness.Run) []string { return run.Task("platform").Strings("releases.*.outcome") }
	s.preview()

	refused := s.apply(mutated...)
	assert.Equal(t, []string{"failed", "skipped", "changed", "changed"}, outcomes(refused))
	assert.Contains(t, refused.Task("platform").Msg(), "data.size")
	assert.Empty(t, h.Kubectl("get", "services,secrets", "-o", "name"))
	repeated := s.apply()
	assert.Equal(t, []string{"changed", "changed", "ok", "ok"}, outcomes(repeated), repeated.Task("platform").Msg())

	s.preview("-e", "team=pay")
	assert.Equal(t, []string{"ok", "ok", "failed", "ok"}, outcomes(s.apply("-e", "team=other")))
	unplanned := s.apply("-e", "team=pay count=3").Task("platform")
	assert.Equal(t, "changed", unplanned.Get("releases.2.outcome"))
	assert.Equal(t, "failed", unplanned.Get("pruned.0.outcome"))
	assert.NotNil(t, h.Get("service", "logs", "-n", fresh))

	s.preview("-e", "team=pay count=3 size=2")
	assert.Equal(t, []string{"ok", "changed", "ok"}, outcomes(s.allPassed(s.apply("-e", "team=pay count=3 size=2"))))
	assert.Nil(t, h.Get("service", "logs", "-n", fresh))
}
