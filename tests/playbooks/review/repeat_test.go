package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestAFirstDeployThatStoppedHalfWayIsRepeatedUnderItsReadOnlyPlan(t *testing.T) {
	h := harness.New(t)
	h.Env["KUBEGO_PLAN_KEY"] = key
	s := newSite(t, h, `
		- kubego.core.k8s: {kind: Namespace, name: "{{ ns }}-new"}
		- kubego.core.k8s_secret: {namespace: "{{ ns }}-new", name: db, generate: [password]}
		- name: set
		  kubego.core.k8s:
		    namespace: "{{ ns }}-new"
		    prune_set: shop
		    restart_on_config: true
		    definition:
		    - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}
		    - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: "{{ 81 if mutated else 80 }}"}]}}
		    - apiVersion: apps/v1
		      kind: Deployment
		      metadata: {name: web}
		      spec:
		        replicas: 0
		        selector: {matchLabels: {app: web}}
		        template:
		          metadata: {labels: {app: web}}
		          spec: {containers: [{name: main, image: nginx, envFrom: [secretRef: {name: db}, configMapRef: {name: settings}]}]}
		- name: release
		  kubego.core.helm:
		    name: app
		    namespace: "{{ ns }}-new"
		    create_namespace: true
		    chart_ref: "{{ chart }}"
		    values: {replicas: 0}
		  when: not mutated`)
	s.preview("-e", "kubego_read_only=true")
	assert.Contains(t, s.apply(mutated...).Task("set").Msg(), "spec.ports[0].port")
	s.allPassed(s.apply())
}
