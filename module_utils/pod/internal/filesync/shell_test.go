package filesync

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAScriptProvesItsOwnExitCode(t *testing.T) {
	var passed strings.Builder
	arrivals := 0
	marked := &markedOutput{to: &passed, mark: []byte("MARK"), arrived: func() { arrivals++ }}
	for _, char := range []byte("output MARK002") {
		_, whole := marked.code()
		require.False(t, whole)
		_, err := marked.Write([]byte{char})
		require.NoError(t, err)
	}
	code, whole := marked.code()
	assert.Equal(t, []any{"output ", 2, true, 1}, []any{passed.String(), code, whole, arrivals})
}
