package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestANameThatVariesLeavesTheChartsOtherNamesHeld(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	h.WriteFile("chart/templates/objects.yaml", `
apiVersion: v1
kind: ConfigMap
metadata: {name: "app-{{ .Release.Revision }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app-settings}
data: {color: {{ .Values.color }} }
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: "app-{{ .Release.Revision }}"}`)
	s := newSite(t, h, `
		- kubego.core.helm: {name: app, namespace: "{{ ns }}", create_namespace: true, chart_ref: ./chart, values: {color: "{{ color }}"}}`)
	s.preview("-e", "color=red")
	s.allPassed(s.apply("-e", "color=red"))
	assert.NotRegexp(t, `Known only when it runs: .*app-settings`, s.preview("-e", "color=blue").Stdout)
	assert.Contains(t, summaryOf(s.allPassed(s.apply("-e", "color=blue"))), "All that was planned was done.")
}
