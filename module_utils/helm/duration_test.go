package helm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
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
