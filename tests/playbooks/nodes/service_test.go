package nodes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestService(t *testing.T) {
	h := harness.New(t)
	h.WriteFile("files/service.yml", "metadata: {name: other, labels: {a: b}}\r\nspec: {selector: {app: file, tier: front}, ports: [{port: 1}]}\r\n")
	res := h.Play(`
		- name: "converges: create"
		  kubego.core.k8s_service: &web
		    {name: web, namespace: "{{ ns }}", src: service.yml, type: NodePort, selector: {app: web}, ports: [{name: http, port: 80}]}
		- name: "converges: renumber"
		  kubego.core.k8s_service: {name: web, namespace: "{{ ns }}", ports: [{name: http, port: 81}]}
		- name: "converges: apply"
		  kubego.core.k8s_service: {<<: *web, apply: true, ports: [{name: http, port: 81}, {name: alt, port: 82}]}
		- name: apply fewer
		  kubego.core.k8s_service: {<<: *web, apply: true, ports: [{name: http, port: 81}]}
		- name: merge
		  kubego.core.k8s_service: {<<: *web, merge_type: [json, merge], ports: [{name: only, port: 83}]}
		- name: "converges: force"
		  kubego.core.k8s_service: {name: web, namespace: "{{ ns }}", force: true, ports: [{port: 84}]}
		- name: "converges: delete"
		  kubego.core.k8s_service: {name: web, namespace: "{{ ns }}", state: absent}
	`)
	created := res.Task("create")
	assert.Equal(t, []any{"create", "web", "b"}, []any{created.Get("method"), created.Get("result.metadata.name"), created.Get("result.metadata.labels.a")})
	assert.Equal(t, "NodePort", created.Check.Get("diff.after.spec.type"))
	assert.Equal(t, `{"app":"web","tier":"front"}`, res.Task("renumber").Map("result.spec.selector").JSON())
	for name, ports := range map[string][]any{"create": {80}, "renumber": {81}, "apply": {81, 82}, "apply fewer": {81}, "merge": {83}, "force": {84}} {
		assert.Equal(t, ports, res.Task(name).Get("result.spec.ports.*.port"), name)
	}
	assert.Contains(t, res.Task("merge").Warnings()[0], "k8s_json_patch")
	assert.False(t, res.Task("force").Has("result.spec.selector"))
	assert.Nil(t, h.Get("service", "web"))

	refuses(t, h, "k8s_service", args{"name": "web", "namespace": h.Namespace, "definition": args{"kind": "Pod"}}, "must be one Service")
	refuses(t, h, "k8s_service", args{"name": "web", "namespace": h.Namespace}, "spec.ports: Required value")
}
