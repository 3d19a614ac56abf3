package k8s_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestListsWhoseKeyRepeats(t *testing.T) {
	h := harness.New(t)
	const udp, tcp = "{name: dns, port: 53, protocol: UDP}", "{name: dns-tcp, port: 53"
	for i, step := range [][2]string{
		{udp, "{name: A, value: '1'}, {name: A, value: '2'}"},
		{udp + ", " + tcp + "}", "{name: A, value: '1'}, {name: B, value: b}, {name: A, value: '2'}"},
		{udp + ", " + tcp + ", targetPort: 1053}", "{name: A, value: '1'}, {name: B, value: b}, {name: A, value: '3'}"},
	} {
		h.WriteFile(fmt.Sprint(i, ".yml"), fmt.Sprintf("{kind: Service, spec: {ports: [%s]}}\n", step[0])+strings.Replace(
			workload("Deployment", "dns", "replicas: 0,", "image: nginx, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}], env: ["+step[1]+"]"),
			"metadata: {name: dns}\n", "", 1))
	}
	const app = "result.results.1.result.spec.template.spec.containers."
	for _, way := range []string{"patch", "apply"} {
		how := ", name: " + way + ", " + ways[way]
		converges(t, h, "src: 0.yml"+how)
		succeeds(t, h, "kind: Deployment, name: "+way+", definition: {spec: {template: {spec: {containers: [{name: app, env: [{name: THEIRS}]}, {name: sidecar, image: pause}]}}}}")
		converges(t, h, "src: 1.yml"+how)
		last := converges(t, h, "src: 2.yml"+how)
		assert.Equal(t, []any{"UDP", "TCP"}, last.Get("result.results.0.result.spec.ports.*.protocol"), way)
		assert.Equal(t, []any{53, 1053}, last.Get("result.results.0.result.spec.ports.*.targetPort"), way)
		assert.Equal(t, []any{"app", "sidecar"}, last.Get(app+"*.name"), way)
		assert.Equal(t, []any{"UDP", "TCP"}, last.Get(app+"0.ports.*.protocol"), way)
		assert.Equal(t, []any{"THEIRS", "A", "B", "A"}, last.Get(app+"0.env.*.name"), way)
		assert.Regexp(t, `"A","value":"1".*"A","value":"3"`, last.Map(app+"0").JSON(), way)
	}
	removed := converges(t, h, "src: 0.yml, name: apply, apply: true")
	assert.Equal(t, []any{"UDP"}, h.Get("service", "apply").Get("spec.ports.*.protocol"))
	assert.Equal(t, []any{"THEIRS", "A", "A"}, removed.Get(app+"0.env.*.name"))
}

func TestPortsThatAreReplacedWholeAreNotMerged(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: dns}, addressType: IPv4, ports: [{name: old, port: 80}]}")
	converges(t, h, "kind: EndpointSlice, name: dns, definition: {ports: [{name: udp, port: 53, protocol: UDP}, {name: tcp, port: 53}]}")
	assert.Equal(t, []any{"udp", "tcp"}, h.Get("endpointslice", "dns").Get("ports.*.name"))
}

func TestRefusedPatchFallsBackOnlyIfNothingIsLost(t *testing.T) {
	h := harness.New(t)
	h.Apply(`
		{apiVersion: v1, kind: Service, metadata: {name: one}, spec: {ports: [{name: http, port: 80}]}}
		---
		{apiVersion: v1, kind: Service, metadata: {name: unnamed}, spec: {ports: [{port: 80}]}}
		---
		{apiVersion: v1, kind: Service, metadata: {name: two}, spec: {ports: [{name: http, port: 80, targetPort: 8080}, {name: metrics, port: 9090}]}}
	`)
	h.Apply(workload("Deployment", "web", "replicas: 0,", "image: nginx, resources: {requests: {cpu: 2}}}, {name: sidecar, image: pause"))
	const renumbered = "kind: Service, definition: {spec: {ports: [{name: http, port: 81}]}}, "
	assert.Equal(t, "Unprocessable Entity", fails(t, h, renumbered+"name: one, merge_type: [strategic-merge]").Get("reason"))
	converges(t, h, renumbered+"name: one")
	assert.Equal(t, []any{81}, h.Get("service", "one").Get("spec.ports.*.port"))
	converges(t, h, "kind: Service, name: unnamed, definition: {spec: {ports: [{port: 81}]}}")
	assert.Contains(t, fails(t, h, renumbered+"name: two").Msg(), "would drop spec.ports[80].targetPort, spec.ports[9090]. List those too, or set merge_type")
	converges(t, h, renumbered+"name: two, merge_type: merge")
	assert.Regexp(t, `less than or equal to cpu limit.*containers\[app\].resources.requests, spec.template.spec.containers\[sidecar\]`,
		fails(t, h, "kind: Deployment, name: web, definition: {spec: {template: {spec: {containers: [{name: app, image: nginx, resources: {limits: {cpu: 1}}}]}}}}").Msg())
	assert.Equal(t, []any{"app", "sidecar"}, h.Get("deployment", "web").Get("spec.template.spec.containers.*.name"))
}

func TestExclusiveFieldsSwitch(t *testing.T) {
	h := harness.New(t)
	const container = "image: nginx, env: [{name: X, %s}], readinessProbe: {%s}"
	for name, way := range ways {
		withVolume := func(manifest, source string) string {
			return strings.Replace(manifest, "containers:", "volumes: [{name: v, "+source+"}], containers:", 1)
		}
		// Made by someone else, so that no apply knows the fields as its own.
		h.KubectlInput(withVolume(workload("Deployment", name, "replicas: 0,", fmt.Sprintf(container, "value: a", "exec: {command: [ls]}")+"}, {name: sidecar, image: pause"), "emptyDir: {}"), "create", "-f", "-")
		h.WriteFile(name+".yml", withVolume(workload("Deployment", name, "replicas: 0, strategy: {type: Recreate},",
			fmt.Sprintf(container, "valueFrom: {fieldRef: {fieldPath: metadata.name}}", "tcpSocket: {port: 80}")), "configMap: {name: c}"))
		assertNeverWarned(t, converges(t, h, "src: "+name+".yml, "+strings.Replace(way, "test}", "test, force_conflicts: true}", 1)))
		spec := h.Get("deployment", name).Map("spec")
		assert.JSONEq(t, `{"type": "Recreate"}`, spec.Map("strategy").JSON(), name)
		assert.Equal(t, []any{"app", "sidecar"}, spec.Get("template.spec.containers.*.name"), name)
		assert.Equal(t, "metadata.name", spec.Get("template.spec.containers.0.env.0.valueFrom.fieldRef.fieldPath"), name)
		assert.Equal(t, 80, spec.Get("template.spec.containers.0.readinessProbe.tcpSocket.port"), name)
		assert.Equal(t, "c", spec.Get("template.spec.volumes.0.configMap.name"), name)
	}
	assert.NotContains(t, h.Get("deployment", "server", "--show-managed-fields").Strings("metadata.managedFields.*.manager"), "kubego-switch")
}

func TestServerSideSwitchLeavesAnotherManagersField(t *testing.T) {
	h := harness.New(t)
	with := func(source string) string {
		return strings.Replace(workload("Deployment", "web", "replicas: 0,", "image: nginx"), "containers:", "volumes: [{name: v, "+source+"}], containers:", 1)
	}
	h.KubectlInput(with("persistentVolumeClaim: {claimName: data}"), "apply", "--server-side", "--field-manager=other", "-f", "-")
	h.WriteFile("empty.yml", with("emptyDir: {}"))
	h.WriteFile("own.yml", strings.Replace(with("emptyDir: {}"), "replicas: 0,", "replicas: 0, strategy: {type: Recreate},", 1))
	for _, checkMode := range []string{"true", "false"} {
		refused := fails(t, h, "src: empty.yml, apply: true, server_side_apply: {field_manager: mine}, _ansible_check_mode: "+checkMode)
		assert.Contains(t, refused.Msg(), `belongs to "other", so set server_side_apply.force_conflicts`)
	}
	assert.Equal(t, "data", h.Get("deployment", "web").Get("spec.template.spec.volumes.0.persistentVolumeClaim.claimName"))
	converges(t, h, "src: own.yml, apply: true, server_side_apply: {field_manager: other}")
}

func TestNullInABudgetsSelectorUnsetsTheLabel(t *testing.T) {
	h := harness.New(t)
	h.Apply("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchLabels: {app: a, tier: b}}}}")
	patched := converges(t, h, "api_version: policy/v1, kind: pdb, name: web, definition: {spec: {selector: {matchLabels: {app: a, tier: null}}}}")
	assert.JSONEq(t, `{"app": "a"}`, patched.Map("result.spec.selector.matchLabels").JSON())
}

func TestBudgetsSelectorIsReplacedWhole(t *testing.T) {
	h := harness.New(t)
	for _, name := range []string{"patch", "apply"} {
		h.Apply(fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}}", name))
		h.Kubectl("patch", "pdb", name, "--type=merge", "-p", `{"spec": {"selector": {"matchLabels": {"tier": "b"}}}}`)
		written := converges(t, h, "api_version: policy/v1, kind: pdb, definition: {spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}}, name: "+name+", "+ways[name])
		assert.JSONEq(t, `{"app": "a"}`, written.Map("result.spec.selector.matchLabels").JSON())
	}
}
