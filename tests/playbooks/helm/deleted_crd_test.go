package helm

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

func TestAReleaseWhoseCRDIsGone(t *testing.T) {
	h := harness.New(t)
	group := h.Namespace + ".example.com"
	h.Apply(crd(group))
	h.AwaitCRD("widgets." + group)
	hook := strings.Replace(widget(group), "name: one", "name: hook, annotations: {helm.sh/hook: pre-delete}", 1)
	chart := write(t, h, "app", with(app, files{"templates/widget.yaml": "{{ if not .Values.without }}" + widget(group) + "---\n" + hook + "{{ end }}"}))
	upgraded, removed := release(h, "upgraded", chart), release(h, "removed", chart)
	ok(t, h.Module("helm", upgraded))
	ok(t, h.Module("helm", with(removed, args{"take_ownership": true})))
	h.Kubectl("delete", "crd", "widgets."+group)
	require.Eventually(t, func() bool { return !strings.Contains(h.Kubectl("api-versions"), group) }, time.Minute, 100*time.Millisecond)

	// What the chart still asks for cannot be left out.
	assert.Contains(t, failure(t, h.Module("helm", with(upgraded, args{"force": true}))), `no matches for kind "Widget"`)

	const warning = "no longer serves Widget of "
	for _, arguments := range []args{with(upgraded, args{"values": args{"without": true}}), with(removed, args{"state": "absent", "wait": true})} {
		for _, mode := range []args{checkMode, nil} {
			result := ok(t, h.Module("helm", with(arguments, mode)))
			assert.True(t, result.Changed())
			require.NotEmpty(t, result.Warnings())
			for _, text := range result.Warnings() {
				assert.Contains(t, text, warning+group)
			}
		}
		steady(t, h, "helm", arguments)
	}
	assert.Contains(t, h.Get("configmap", "upgraded").Text("data.values"), "without")
	assert.Nil(t, h.Get("configmap", "removed"))
}
