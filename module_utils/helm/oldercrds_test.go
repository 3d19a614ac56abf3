package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/chart"

	"kubego/module_utils/helm/internal/records"
)

func TestASubchartThatIsPinnedBackCountsAsOlder(t *testing.T) {
	umbrella := func(own, operator string) *chart.Chart {
		return &chart.Chart{Metadata: &chart.Metadata{Name: "platform", Version: own, Dependencies: []*chart.Dependency{{Name: "operator", Version: operator}}}}
	}
	seen := &observation{history: records.History{{Chart: umbrella("1.0.0", "2.0.0")}}}
	assert.Equal(t, "2.0.0 of operator", seen.newerVersion(umbrella("1.1.0", "1.5.0")))
	assert.Equal(t, "1.0.0 of platform", seen.newerVersion(umbrella("0.9.0", "2.0.0")))
	assert.Empty(t, seen.newerVersion(umbrella("1.1.0", "^2")))
}
