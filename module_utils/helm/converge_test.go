package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCommandShowsTheOptionsButNoValues(t *testing.T) {
	values := Input{Values: Values{ReleaseValues: map[string]any{"password": "secret"}, ValuesFiles: []string{"values.yml"}}}
	for want, deployment := range map[string]Deployment{
		"helm --reset-values":                          {Input: values},
		"helm --atomic --reuse-values":                 {Policy: ReuseValues, Atomic: true},
		"helm --force-conflicts --server-side=true":    {Policy: KeepIfNone, ApplyMethod: ServerSide, ForceConflicts: true},
		"helm --history-max=0":                         {Policy: KeepIfNone, MaxHistory: new(0)},
		"helm --reset-then-reuse-values --version=1.2": {Policy: ResetThenReuseValues, Input: Input{Chart: Chart{ChartVersion: "1.2"}}},
	} {
		assert.Equal(t, want, CommandLine(deploymentFlags(deployment)))
	}
}
