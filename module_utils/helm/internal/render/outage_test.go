package render

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/client-go/rest"

	"kubego/module_utils/helm/internal/plan"
)

func desiredOf(t *testing.T, template string, values map[string]any) (*Desired, *chart.Chart) {
	loaded, err := loader.LoadFiles([]*loader.BufferedFile{
		{Name: "Chart.yaml", Data: []byte("{apiVersion: v2, name: app, version: 0.1.0}")}, {Name: "templates/a.yaml", Data: []byte(template)},
	})
	require.NoError(t, err)
	desired := NewDesired(loaded, values)
	prepared, err := desired.Prepared()
	require.NoError(t, err)
	return desired, prepared
}

func TestWhichChartsAnOutageConcerns(t *testing.T) {
	const api = "metrics.k8s.io/v1beta1"
	none, version, kinds := plan.Outage{}, plan.Outage{API: api}, plan.Outage{API: api, KindsNeeded: true}
	values := map[string]any{"group": "metrics.k8s.io", "snippet": `{{ .Capabilities.APIVersions.Has "` + api + `/NodeMetrics" }}`}
	for template, want := range map[string]plan.Outage{
		`{{ .Capabilities.APIVersions.Has "apps/v1" }} group: ` + api:                                                           none,
		`{{ if .Values.off }}{{ .Capabilities.APIVersions.Has "` + api + `/PodMetrics" }}{{ end }}`:                             none,
		`{{ .Capabilities.KubeVersion.Major }} {{ fail "unrelated" }}`:                                                          none,
		`{{ .Capabilities.APIVersions.Has "` + api + `" }}`:                                                                     version,
		`{{ range .Capabilities.APIVersions }}{{ . }}{{ end }}`:                                                                 version,
		`{{ if .Capabilities.APIVersions.Has "apps/v1" }}{{ .Capabilities.APIVersions.Has "` + api + `/PodMetrics" }}{{ end }}`: kinds,
		`{{ .Capabilities.KubeVersion.Major }} {{ .Capabilities.APIVersions.Has (print .Values.group "/v1beta1/PodMetrics") }}`: kinds,
		`{{ (deepCopy .).Capabilities.APIVersions.Has "` + api + `/PodMetrics" }}`:                                              kinds,
		`{{ has "` + api + `/PodMetrics" .Capabilities.APIVersions }}`:                                                          kinds,
		`{{ tpl .Values.snippet . }}`: kinds,
	} {
		own := maps.Clone(values)
		if !strings.Contains(template, "snippet") {
			delete(own, "snippet")
		}
		desired, prepared := desiredOf(t, template, own)
		env := environment{capabilities: chartutil.DefaultCapabilities, cluster: &rest.Config{}}
		assert.Equal(t, want, desired.outageOf([]string{api}, env, prepared, UsesOf(prepared, own)), template)
	}
}
