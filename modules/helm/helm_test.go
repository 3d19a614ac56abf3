package helm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kubego/module_utils/helm"
)

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"90": 90 * time.Second, "0": 0, "1h30m": 90 * time.Minute, "0.5": 500 * time.Millisecond} {
		got, err := duration("timeout", text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "soon", "-1", "5 m"} {
		_, err := duration("timeout", text)
		assert.ErrorContains(t, err, "timeout must be a length of time", text)
	}
}

func TestTheCommandShowsTheOptionsButNoValues(t *testing.T) {
	values := helm.Input{Values: helm.Values{ReleaseValues: map[string]any{"password": "secret"}, ValuesFiles: []string{"values.yml"}}}
	for want, deployment := range map[string]helm.Deployment{
		"helm --reset-values":                          {Input: values},
		"helm --atomic --reuse-values":                 {Policy: helm.ReuseValues, Atomic: true},
		"helm --history-max=0":                         {Policy: helm.KeepIfNone, MaxHistory: new(0)},
		"helm --reset-then-reuse-values --version=1.2": {Policy: helm.ResetThenReuseValues, Input: helm.Input{Chart: helm.Chart{ChartVersion: "1.2"}}},
	} {
		assert.Equal(t, want, helm.CommandLine(deploymentFlags(deployment)))
	}
}
