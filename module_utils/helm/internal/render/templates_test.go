package render

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheFunctionNowIsTurnedBack(t *testing.T) {
	source := `now {{ NOW | date "now" }} {{ .now }} {{ $now := (NOW).Unix }} {{ NOW.Year }} {{ known }}`
	assert.Equal(t, strings.ReplaceAll(source, "NOW", "(dateModify `-1h0m0s` now)"), turnClockBack(strings.ReplaceAll(source, "NOW", "now"), time.Hour))
}
