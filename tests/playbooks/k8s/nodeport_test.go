package k8s_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

func TestPortWithAFixedNodePortIsRenumbered(t *testing.T) {
	h := harness.New(t)
	service := func(name, ports string) string {
		return "kind: Service, name: " + name + ", definition: {spec: {type: NodePort, ports: [" + ports + "]}}"
	}
	for name, port := range map[string]string{"bare": "", "named": "name: http, "} {
		nodePort := succeeds(t, h, service(name, "{"+port+"port: 80}")).Get("result.spec.ports.0.nodePort")
		converges(t, h, service(name, fmt.Sprintf("{%sport: 81, nodePort: %v}", port, nodePort)))
		converges(t, h, fmt.Sprintf("module: k8s_service, name: %s, ports: [{%sport: 82, nodePort: %v}]", name, port, nodePort))
		live := h.Get("service", name)
		assert.Equal(t, []any{[]any{82}, []any{nodePort}}, []any{live.Get("spec.ports.*.port"), live.Get("spec.ports.*.nodePort")})
	}

	nodePort := succeeds(t, h, service("two", "{name: a, port: 80}, {name: b, port: 90}")).Get("result.spec.ports.0.nodePort")
	refused := fails(t, h, service("two", fmt.Sprintf("{name: a, port: 81, nodePort: %v}", nodePort)))
	assert.Contains(t, refused.Msg(), "would drop spec.ports[90")
	assert.Len(t, harness.Writes(refused.Requests()), 1, "the refusal is not repeated")
	assert.Equal(t, []any{80, 90}, h.Get("service", "two").Get("spec.ports.*.port"))
}
