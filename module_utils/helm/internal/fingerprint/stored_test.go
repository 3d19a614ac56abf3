package fingerprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"helm.sh/helm/v3/pkg/release"
)

// Users' records hold these, so they must stay. They were worked out with sha256sum.
func TestSetIDIsTheOneThatWasReleased(t *testing.T) {
	assert.Equal(t, "cad03dcea6c99dc687647b0f2f21a5d5e41422c4", SetID("shop", "platform"))
}

func TestPatchesEndTheChartLabel(t *testing.T) {
	plain := Source{Chart: "abc", Settings: "f2e42e0b"}
	assert.Equal(t, "2.abc.f2e42e0b", plain.WithPatches(nil).Label(2))

	patched := plain.WithPatches([]any{"a patch"})
	assert.Equal(t, "2.abc.f2e42e0b244c2c0a", patched.Label(2))
	read, _ := SourceOf(&release.Release{Version: 2, Labels: map[string]string{ChartLabel: patched.Label(2)}})
	assert.Equal(t, patched, read)
}
