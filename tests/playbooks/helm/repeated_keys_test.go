package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// dns has two lists whose merge key may repeat: a Service's ports and a container's variables.
var dns = files{
	"Chart.yaml":  chartYAML("dns", "0.1.0"),
	"values.yaml": "protocols: [UDP, TCP]\nmodes: [one, two]\nextra: true\n",
	"templates/service.yaml": `apiVersion: v1
kind: Service
metadata: {name: dns}
spec:
  ports:
  {{- range .Values.protocols }}
  - {name: {{ lower . }}, port: 53, protocol: {{ . }}}
  {{- end }}
`,
	"templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: dns}
spec:
  replicas: 0
  selector: {matchLabels: {app: dns}}
  template:
    metadata: {labels: {app: dns}}
    spec:
      containers:
      - name: dns
        image: nginx
        env:
        {{- range .Values.modes }}
        - {name: MODE, value: {{ . }}}
        {{- end }}
`,
	"templates/kept.yaml":  configMap("kept", "modes: {{ toString .Values.modes | quote }}"),
	"templates/extra.yaml": "{{ if .Values.extra }}" + configMap("extra", "a: b") + "{{ end }}",
}

func assertLists(t *testing.T, h *harness.H, ports, variables []string) {
	t.Helper()
	assert.Equal(t, ports, h.Get("service", "dns").Strings("spec.ports.*.name"))
	assert.Equal(t, variables, h.Get("deployment", "dns").Strings("spec.template.spec.containers.0.env.*.value"))
}

// addOthersItems adds a port and a variable that no chart has.
func addOthersItems(h *harness.H) {
	h.Kubectl("patch", "service", "dns", "--type", "json", "-p", `[{"op": "add", "path": "/spec/ports/-", "value": {"name": "theirs", "port": 9153}}]`)
	h.Kubectl("patch", "deployment", "dns", "--type", "json", "-p",
		`[{"op": "add", "path": "/spec/template/spec/containers/0/env/-", "value": {"name": "OWNER", "value": "theirs"}}]`)
}

func TestAnUpgradeWithRepeatedKeys(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "dns", dns))
	ok(t, h.Module("helm", with(shop, args{"values": args{"protocols": []string{"UDP"}, "modes": []string{"one"}}})))
	addOthersItems(h)

	ok(t, h.Module("helm", shop))
	assert.ElementsMatch(t, []string{"udp", "tcp", "theirs"}, h.Get("service", "dns").Strings("spec.ports.*.name"))
	assert.Equal(t, []string{"one", "two", "theirs"}, h.Get("deployment", "dns").Strings("spec.template.spec.containers.0.env.*.value"))

	ok(t, h.Module("helm", with(shop, args{"wait": true, "values": args{"protocols": []string{"TCP"}, "modes": []string{"two"}, "extra": false}})))
	assertLists(t, h, []string{"tcp", "theirs"}, []string{"two", "theirs"})
	assert.Equal(t, "[two]", h.Get("configmap", "kept").Get("data.modes"))
	assert.Nil(t, h.Get("configmap", "extra"))

	ok(t, h.Module("helm", with(shop, args{"force": true})))
	assertLists(t, h, []string{"udp", "tcp"}, []string{"one", "two"})
}

func TestARollbackWithRepeatedKeys(t *testing.T) {
	h := harness.New(t)
	// The rollback has the upgrade's timeout, and a paused Deployment is ready without its controller.
	shop := release(h, "shop", write(t, h, "dns", edited(dns, "templates/deployment.yaml", "replicas: 0", "replicas: 0\n  paused: true")))
	ok(t, h.Module("helm", shop))
	addOthersItems(h)
	undone := h.Module("helm", with(shop, args{
		"atomic": true, "timeout": 1, "wait_for": []args{{"kind": "ConfigMap", "jsonpath": ".data.missing"}},
		"values": args{"protocols": []string{"UDP"}, "modes": []string{"one"}, "extra": false},
	}))
	assert.Contains(t, failure(t, undone), "has been rolled back")
	assertLists(t, h, []string{"udp", "tcp", "theirs"}, []string{"one", "two", "theirs"})
	assert.NotNil(t, h.Get("configmap", "extra"))
}

func TestARefusedUpgradeWithRepeatedKeysDeletesNothing(t *testing.T) {
	h := harness.New(t)
	shop := release(h, "shop", write(t, h, "dns", dns))
	ok(t, h.Module("helm", shop))
	refused := h.Module("helm", with(shop, args{"values": args{"protocols": []string{"UDP", "NONE"}, "extra": false}}))
	assert.Contains(t, failure(t, refused), "Service "+h.Namespace+"/dns")
	assertLists(t, h, []string{"udp", "tcp"}, []string{"one", "two"})
	assert.NotNil(t, h.Get("configmap", "extra"))
}

func TestTakingOwnershipWithRepeatedKeys(t *testing.T) {
	h := harness.New(t)
	chart := write(t, h, "dns", dns)
	h.Apply(helm3(h, "template", chart, "--set", "protocols={TCP},modes={old}"))
	addOthersItems(h)
	ok(t, h.Module("helm", with(release(h, "shop", chart), args{"take_ownership": true})))
	assertLists(t, h, []string{"udp", "tcp", "theirs"}, []string{"one", "two", "theirs"})
}

func TestARepairWithRepeatedKeys(t *testing.T) {
	h := harness.New(t)
	shop := with(release(h, "shop", write(t, h, "dns", dns)), args{"repair_drift": true})
	ok(t, h.Module("helm", shop))
	addOthersItems(h)
	steady(t, h, "helm", shop)

	address := h.Get("service", "dns").Get("spec.clusterIP")
	h.Kubectl("patch", "service", "dns", "--type", "json", "-p", `[{"op": "remove", "path": "/spec/ports/0"}]`)
	h.Kubectl("patch", "deployment", "dns", "--type", "json", "-p", `[{"op": "replace", "path": "/spec/template/spec/containers/0/env/1/value", "value": "edited"}]`)
	assert.Len(t, converge(t, h, "helm", shop).Strings("drifted"), 2)
	assertLists(t, h, []string{"udp", "tcp", "theirs"}, []string{"one", "two", "theirs"})
	assert.Equal(t, address, h.Get("service", "dns").Get("spec.clusterIP"))
}
