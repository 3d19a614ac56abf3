package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/chartutil"

	"kubego/module_utils/helm/internal/fingerprint"
)

func TestUsesOf(t *testing.T) {
	for template, want := range map[string]Uses{
		`{{ .Values.a }}`:                                 {},
		`{{ lookup "v1" "Secret" "a" "b" }}`:              {Lookup: true, LookupAPIs: []string{"v1"}},
		`{{ lookup .Values.api "Secret" "a" "b" }}`:       {Lookup: true},
		`{{ $.Capabilities.KubeVersion.Minor }}`:          {KubeVersion: true},
		`{{ .Capabilities.HelmVersion }}`:                 {HelmVersion: true},
		`{{ .Capabilities.APIVersions.Has "apps/v1" }}`:   {APIs: true, APINames: []string{"apps/v1"}},
		`{{ .Capabilities.APIVersions.Has .Values.api }}`: {APIs: true, OtherAPIs: true},
		`{{ "apps/v1" | .Capabilities.APIVersions.Has }}`: {APIs: true, OtherAPIs: true},
		`{{ .Capabilities.APIVersions | len }}`:           {APIs: true, OtherAPIs: true, ListsAPIs: true},
		`{{ $all := .Capabilities }}`:                     {KubeVersion: true, HelmVersion: true, APIs: true, OtherAPIs: true},
	} {
		_, prepared := desiredOf(t, template, nil)
		assert.Equal(t, want, UsesOf(prepared, nil), template)
	}
}

func TestWhatIsRecordedOfALookup(t *testing.T) {
	for name, c := range map[string]struct {
		answer   string
		objects  []string
		complete bool
	}{
		"an object, but not its data": {`{"kind": "Secret", "metadata": {"uid": "a", "resourceVersion": "1"}, "data": {"b": "Yw=="}}`, []string{"a@1"}, true},
		"a list, but not its version": {
			`{"apiVersion": "v1", "kind": "PodList", "metadata": {"resourceVersion": "9"}, "items": [{"metadata": {"uid": "a", "resourceVersion": "1"}}]}`,
			[]string{"v1/PodList", "a@1"}, true,
		},
		"an object of a kind that ends in List": {`{"kind": "AllowList", "metadata": {"uid": "a", "resourceVersion": "1"}}`, []string{"a@1"}, true},
		"discovery":                             {`{"kind": "APIResourceList"}`, nil, true},
		"a metric":                              {`{"kind": "NodeMetrics", "metadata": {"name": "a"}}`, []string{"@"}, false},
		"not JSON":                              {`ok`, nil, false},
	} {
		recorder := NewRecorder(Uses{Lookup: true})
		recorder.note([]byte(c.answer))
		answers, complete := recorder.Answers(chartutil.DefaultCapabilities)
		assert.Equal(t, fingerprint.Answers{Objects: c.objects}, answers, name)
		assert.Equal(t, c.complete, complete, name)
	}
}
