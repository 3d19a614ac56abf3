package safety

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The harness reads the audit log after each run in check mode. A write inside a pod would leave the
// real run nothing to change.
func TestCheckModeWritesNothing(t *testing.T) {
	each(t, always, func(t *testing.T, x *testCase) {
		x.reset()
		for _, first := range []bool{true, false} {
			before := x.files()
			predicted := x.run(checkMode, verbose)
			assert.Equal(t, before, x.files())
			require.Equal(t, x.module.SkipInCheckMode, predicted.Skipped())
			if predicted.Skipped() {
				assert.Empty(t, predicted.Requests())
			} else {
				x.requireSuccess(predicted, first, "in check mode")
			}
			x.requireSuccess(x.run(), first, "for real")
		}
	})
}
