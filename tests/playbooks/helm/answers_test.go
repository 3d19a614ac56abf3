package helm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/tests/harness"
)

// The function keys returns a map's keys in another order each time.
func TestAChartThatRangesOverUnsortedKeys(t *testing.T) {
	h := harness.New(t)
	group := crdGroup(t, h)
	boards := args{}
	for i := range 20 {
		boards[strings.Repeat(string(rune('a'+i)), i+1)] = 1
	}
	chart := func(name, facts string) args {
		template := configMap(name+"-boards", `boards: "{{ range keys .Values.boards }}{{ . }}\n{{ end }}"`+"\n  facts: '"+facts+"'")
		return with(release(h, name, write(t, h, name, with(app, files{"templates/boards.yaml": template}))), args{"values": args{"boards": boards}})
	}
	asking := chart("asking", `{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "`+group+`/v1" }}`)
	looking := chart("looking", `{{ dig "data" "host" "none" (lookup "v1" "ConfigMap" .Release.Namespace "source") }}`)
	converge(t, h, "helm", asking)
	converge(t, h, "helm", looking)

	h.Apply(crd(group))
	h.AwaitCRD("widgets." + group)
	converge(t, h, "helm", asking)
	assert.Contains(t, h.Get("configmap", "asking-boards").Text("data.facts"), "true")

	for _, step := range []struct {
		command []string
		host    string
	}{
		{[]string{"create", "configmap", "source", "--from-literal", "host=one"}, "one"},
		{[]string{"patch", "configmap", "source", "-p", `{"data": {"host": "two"}}`}, "two"},
		{[]string{"delete", "configmap", "source"}, "none"},
	} {
		h.Kubectl(step.command...)
		assert.Equal(t, "the rendered manifest differs", converge(t, h, "helm", looking).Get("change_reason"))
		assert.Equal(t, step.host, h.Get("configmap", "looking-boards").Get("data.facts"))
	}
}
