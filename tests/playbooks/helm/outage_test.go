package helm

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// The API is served by a CRD at first. The outage points its APIService at a service that does not exist.
func TestAnAPIThatIsDown(t *testing.T) {
	h := harness.Private(t)
	group := h.Namespace + ".example.com"
	api := group + "/v1"
	h.Apply(crd(group))
	h.AwaitCRD("widgets." + group)
	gated := func(name, question string) args {
		return release(h, name, write(t, h, name, with(app, files{
			"templates/gated.yaml": `{{ if .Capabilities.APIVersions.Has "` + question + `" }}` + configMap(name+"-gated", "a: b") + "{{ end }}",
		})))
	}
	byVersion, byKind, unrelated := gated("version", api), gated("kind", api+"/Widget"), gated("unrelated", "apps/v1/Deployment")
	member := release(h, "member", write(t, h, "member", with(app, files{"templates/widget.yaml": "{{ if eq .Values.colour `red` }}" + widget(group) + "{{ end }}"})))
	for _, arguments := range []args{byVersion, byKind, unrelated, member} {
		ok(t, h.Module("helm", arguments))
	}

	h.Kubectl("patch", "apiservice", "v1."+group, "--type", "merge", "-p", `{"metadata": {"labels": {"kube-aggregator.kubernetes.io/automanaged": null}},
		"spec": {"insecureSkipTLSVerify": true, "service": {"name": "missing", "namespace": "`+h.Namespace+`"}}}`)
	require.Eventually(t, func() bool {
		return slices.Contains(h.Module("k8s_cluster_info", args{}).Strings("unavailable_apis"), api)
	}, time.Minute, 100*time.Millisecond)

	blue := args{"values": args{"colour": "blue"}}
	for _, arguments := range []args{byVersion, byKind, unrelated} {
		steady(t, h, "helm", arguments)
	}
	assert.Empty(t, converge(t, h, "helm", with(unrelated, blue)).Warnings())
	assert.Contains(t, strings.Join(converge(t, h, "helm", with(byVersion, blue)).Warnings(), ""), api+" is unavailable")
	assert.Contains(t, strings.Join(h.Module("helm", byKind).Warnings(), ""), api+" is unavailable")
	for _, mode := range []args{checkMode, nil} {
		refused := h.Module("helm", with(with(byKind, blue), mode))
		assert.Contains(t, failure(t, refused), "the API "+api+" serves, and that API is unavailable")
		assert.False(t, refused.Changed())
	}
	for _, name := range []string{"version", "kind", "unrelated"} {
		assert.NotNil(t, h.Get("configmap", name+"-gated"), name)
	}

	// Its objects still exist, so they must not be forgotten as those of a deleted CRD are.
	assert.Contains(t, failure(t, h.Module("helm", with(with(member, blue), args{"request_timeout": 2}))), "cannot look up Widget in "+api)
}
