package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/helm"
)

func TestTheCommandShowsTheOptionsButNoValues(t *testing.T) {
	values := helm.Input{Values: helm.Values{ReleaseValues: map[string]any{"password": "secret"}, ValuesFiles: []string{"values.yml"}}}
	for want, deployment := range map[string]helm.Deployment{
		"helm --reset-values":                          {Input: values},
		"helm --atomic --reuse-values":                 {Policy: helm.ReuseValues, Atomic: true},
		"helm --force-conflicts --server-side=true":    {Policy: helm.KeepIfNone, ApplyMethod: helm.ServerSide, ForceConflicts: true},
		"helm --history-max=0":                         {Policy: helm.KeepIfNone, MaxHistory: new(0)},
		"helm --reset-then-reuse-values --version=1.2": {Policy: helm.ResetThenReuseValues, Input: helm.Input{Chart: helm.Chart{ChartVersion: "1.2"}}},
	} {
		assert.Equal(t, want, helm.CommandLine(deploymentFlags(deployment)))
	}
}
