package helm

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestValuesAreReadAsHelmReadsThem(t *testing.T) {
	file := []byte("a: [0644, on, 1e3, 2001-01-01, '1', 12345678901234567890, ~, =, 1.10]\n1: x\nb: |\n  ---\n  two\n")
	var want map[string]any
	require.NoError(t, yaml.Unmarshal(file, &want))
	got, err := parseValues(file, t.Fail)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func FuzzParseValues(f *testing.F) {
	f.Add("a: &a {b: 1}\n---\nc: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		if values, err := parseValues([]byte(text), func() {}); err == nil && values != nil {
			assert.Equal(t, values, asStored(values))
		}
	})
}

func TestOnlyTheFunctionNowIsTurnedBack(t *testing.T) {
	source := `now {{ NOW | date "now" }} {{ .now }} {{ $now := (NOW).Unix }} {{ NOW.Year }} {{ known }}`
	assert.Equal(t, strings.ReplaceAll(source, "NOW", "(dateModify `-1h0m0s` now)"), turnClockBack(strings.ReplaceAll(source, "NOW", "now"), time.Hour))
}
