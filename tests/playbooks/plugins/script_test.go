package plugins

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestScriptVariablesAndGroups(t *testing.T) {
	h := harness.New(t)
	stagePod(h, h.Namespace, "web", "labels: {app: web, bare: ''}, annotations: {note: hello}")
	h.Apply(`
		{apiVersion: v1, kind: Pod, metadata: {name: pending}, spec: {schedulerName: none, containers: [{name: app, image: nginx}]}}
		---
		{apiVersion: v1, kind: Service, metadata: {name: mail}, spec: {type: ExternalName, externalName: mail.example.com}}
		---
		apiVersion: v1
		kind: Service
		metadata: {name: front, labels: {app: web}}
		spec: {type: LoadBalancer, selector: {app: web}, externalTrafficPolicy: Local, externalIPs: [192.0.2.1], loadBalancerIP: 192.0.2.2,
		  ports: [{name: http, port: 80, targetPort: web}]}
	`[1:])
	h.Kubectl("patch", "service", "front", "--subresource=status", "-p", `{"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.3"}]}}}`)
	found := parse(t, h, runScript(h, "connections: [{name: shop, namespaces: [NS]}]"))

	assert.Equal(t, []string{"front", "mail", "web_app"}, found.hosts())
	namespace := "namespace_" + h.Namespace
	assert.Equal(t, []string{namespace}, found.Strings("shop.children"))
	assert.Equal(t, []string{namespace + "_pods", namespace + "_services"}, found.Strings(namespace+".children"))
	assert.Equal(t, []string{"web_app"}, found.members(namespace+"_pods"))
	assert.Equal(t, []string{"front", "web_app"}, found.members("label_app_web"))

	pod := h.Get("pod", "web")
	assert.Equal(t, harness.Object{
		"object_type": "pod", "object_name": "web", "object_namespace": h.Namespace, "cluster_name": "shop",
		"labels": map[string]any{"app": "web", "bare": ""}, "annotations": map[string]any{"note": "hello"},
		"pod_name": "web", "pod_node_name": nil, "pod_host_ip": nil, "pod_ip": "10.0.0.7", "pod_phase": "Running",
		"pod_uid": pod.Get("metadata.uid"), "pod_resource_version": pod.Get("metadata.resourceVersion"),
		"container_name": "app", "container_image": "nginx", "container_state": "Running", "container_ready": true,
		"ansible_connection": "kubego.core.kubectl", "ansible_remote_tmp": "/tmp/",
		"ansible_kubectl_pod": "web", "ansible_kubectl_container": "app", "ansible_kubectl_namespace": h.Namespace,
		"ansible_kubectl_kubeconfig": h.Kubeconfig, "ansible_kubectl_context": "test",
		"ansible_kubectl_inventory_source": h.Dir + "/script.yml", "ansible_kubectl_inventory_index": 0,
	}, found.vars("web_app"))

	service := h.Get("service", "front")
	assert.Equal(t, harness.Object{
		"object_type": "service", "object_name": "front", "object_namespace": h.Namespace, "cluster_name": "shop",
		"labels": map[string]any{"app": "web"}, "annotations": service.Get("metadata.annotations"),
		"uid": service.Get("metadata.uid"), "resource_version": service.Get("metadata.resourceVersion"),
		"type": "LoadBalancer", "ports": service.Get("spec.ports"), "selector": map[string]any{"app": "web"}, "cluster_ip": service.Get("spec.clusterIP"),
		"external_ips": []any{"192.0.2.1"}, "external_traffic_policy": "Local", "health_check_node_port": service.Get("spec.healthCheckNodePort"),
		"load_balancer_ip": "192.0.2.2", "load_balancer": []any{map[string]any{"hostname": nil, "ip": "192.0.2.3"}},
	}, found.vars("front"))
	assert.Equal(t, "mail.example.com", found.vars("mail").Get("external_name"))
	assert.Equal(t, []any{}, found.vars("mail").Get("ports"))

	h.Env["KUBEGO_INVENTORY_CONFIG"] = "script.yml"
	assert.Equal(t, found.vars("web_app"), parse(t, h, h.Command(binary(h), "--host", "web_app")).Object)
	assert.Empty(t, parse(t, h, h.Command(binary(h), "inventory", "--host", "nobody")).Object)

	for config, hosts := range map[string][]string{
		"label_selectors: ['app in (web, db)']":                                           {"front", "web_app"},
		"field_selectors: [status.phase=Failed]":                                          {"front", "mail"},
		"object_types: [pods]":                                                            {"web_app"},
		"\ufeff# saved on Windows\r\n---\r\nobject_types:\r\n  - services # only these\r": {"front", "mail"},
	} {
		assert.Equal(t, hosts, parse(t, h, runScript(h, config+"\nconnections: [{namespaces: [NS]}]")).hosts(), config)
	}
	byType := runScript(h, "{field_selectors: ['spec.type=ExternalName,metadata.name!=web'], connections: [{namespaces: [NS]}]}")
	if h.KubernetesBefore("1.31") {
		assert.Contains(t, byType.Stderr, `cannot list Service in namespace `+h.Namespace+`: "spec.type" is not a known field selector`)
	} else {
		assert.Equal(t, []string{"mail"}, parse(t, h, byType).hosts())
	}
	assert.Equal(t, []string{"front"}, parse(t, h, runScript(h,
		"{object_types: [pods], label_selectors: [app], connections: [{namespaces: [NS], object_types: [services], label_selectors: ['!bare']}]}")).hosts())
}

func TestScriptListsEachKindOnce(t *testing.T) {
	h := harness.New(t)
	other := secondNamespace(t, h)
	stagePod(h, h.Namespace, "web", "")
	stagePod(h, other, "web", "")
	both := []string{"web_app." + h.Namespace, "web_app." + other}

	assert.Equal(t, both, parse(t, h, runScript(h, "connections: [{namespaces: [NS, NS-2]}]")).hosts())
	var asked []string
	for _, request := range h.Requests() {
		asked = append(asked, request.URI)
	}
	assert.ElementsMatch(t, []string{"/api/v1/pods?limit=500", "/api/v1/services?limit=500"}, asked)

	assert.Equal(t, both, parse(t, h, runScript(h, "connections: [{namespaces: 'NS, NS-2'}]")).hosts())

	everything := parse(t, h, h.Command(binary(h), "--list"))
	assert.Len(t, everything.members("namespace_"+other+"_pods"), 1)
	assert.Contains(t, everything.Object, strings.NewReplacer("https://", "", ".", "-", ":", "_").Replace(h.Admin.Server))

	user := h.ServiceAccount(`[{apiGroups: [""], resources: [pods, services], verbs: [list]}]`)
	h.WriteFile("limited", user.Kubeconfig())
	h.Kubectl("-n", other, "create", "role", "list", "--verb=list", "--resource=pods,services")
	h.Kubectl("-n", other, "create", "rolebinding", "list", "--role=list", "--group=system:serviceaccounts:"+h.Namespace)
	h.AwaitRights("list", "pods", "-n", other, "--as=system:serviceaccount:"+h.Namespace+":default")
	assert.Equal(t, both, parse(t, h, runScript(h, "connections: [{kubeconfig: limited, namespaces: [NS, NS-2]}]")).hosts())
	for _, namespaces := range []string{"[]", "[NS, default]"} {
		run := runScript(h, "connections: [{kubeconfig: limited, namespaces: "+namespaces+"}]")
		assert.Equal(t, 1, run.Code)
		assert.Empty(t, run.Stdout)
		assert.Contains(t, run.Stderr, "(403 Forbidden); set namespaces and object_types")
	}
}

func TestScriptFollowsPages(t *testing.T) {
	h := harness.New(t)
	for _, name := range []string{"a", "b", "c"} {
		h.Kubectl("create", "service", "externalname", name, "--external-name=example.com")
	}
	h.Env["KUBECONFIG"] = h.FaultProxy(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=1", 1)
		pass.ServeHTTP(w, r)
	})
	assert.Equal(t, []string{"a", "b", "c"}, parse(t, h, runScript(h, "connections: [{namespaces: [NS]}]")).hosts())
}

func TestScriptRefusals(t *testing.T) {
	h := harness.New(t)
	const token = "token-marker"
	for config, message := range map[string]string{
		"connections: [{namespace: NS}]":                      "Did you mean 'namespaces'",
		"connections: [{namespaces: ['']}]":                   "namespaces holds an empty name",
		"connections: [{name: far, context: nowhere}]":        `connection far: Could not create API client: the kubeconfig has no context "nowhere"`,
		"plugin: amazon.aws.aws_ec2":                          "is for the plugin amazon.aws.aws_ec2",
		"object_types: [pod]":                                 "must be one of: pods, services, nodes, routes",
		"object_types: []":                                    "object_types is empty",
		"label_selectors: ['a in']":                           "unable to parse requirement",
		"field_selectors: [spec.unschedulable=true]":          "pods and services cannot be selected by spec.unschedulable",
		"field_selectors: [spec.colour=red]":                  "spec.colour",
		"connections: [":                                      "script.yml, document 1: line 1",
		"connections: [{api_key: !vault '$ANSIBLE_VAULT;1'}]": "only Ansible can read",
		fmt.Sprintf("connections: [{}, {name: second, host: '%s', validate_certs: no, api_key: %s}]", h.Admin.Server, token): "cluster second: cannot list Pod: Unauthorized",
	} {
		run := runScript(h, config)
		assert.Equal(t, 1, run.Code, config)
		assert.Empty(t, run.Stdout, config)
		assert.Contains(t, run.Stderr, message)
		assert.NotContains(t, run.Stderr, token)
	}
	for config, warning := range map[string]string{
		"{label_selector: a, connections: [{namespaces: [NS]}]}": "Did you mean 'label_selectors'",
		"connections: [{namespaces: [NS, no]}]":                  `namespaces holds "False"`,
		"# nothing":                                              "script.yml sets nothing",
	} {
		assert.Contains(t, runScript(h, config).OK().Stderr, warning)
	}

	assert.Contains(t, h.Command(binary(h), "--help").OK().Stdout, "--config file")
	for _, args := range [][]string{{"--lost"}, {"--list", "--host", "a"}, {"--config", "a"}, {"--host"}} {
		run := h.Command(binary(h), args...)
		require.Equal(t, 2, run.Code, args)
		assert.Contains(t, run.Stderr, "Usage:")
	}
}
