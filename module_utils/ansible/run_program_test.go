package ansible

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/module_utils/program"
)

func TestRunToChangeHonoursCheckMode(t *testing.T) {
	call := program.Call{Path: "touch", Args: []string{"made"}, Dir: t.TempDir()}
	for _, checkMode := range []bool{true, false} {
		assert.NoFileExists(t, filepath.Join(call.Dir, "made"))
		task := NewTask("sample")
		task.CheckMode = checkMode
		_, err := task.RunToChange(t.Context(), call)
		require.NoError(t, err)
		assert.True(t, task.changed)
	}
	assert.FileExists(t, filepath.Join(call.Dir, "made"))
}

func TestAProgramThatNeverStartedChangedNothing(t *testing.T) {
	for _, path := range []string{"no-such-program", filepath.Join(t.TempDir(), "missing")} {
		task := NewTask("sample")
		_, err := task.RunToChange(t.Context(), program.Call{Path: path})
		require.ErrorContains(t, err, path+" failed: ")
		assert.False(t, task.changed)
	}
}

func TestAProgramIsStoppedAtItsTimeout(t *testing.T) {
	_, err := NewTask("sample").RunToRead(t.Context(), program.Call{Path: "sleep", Args: []string{"600"}, Timeout: 50 * time.Millisecond})
	require.ErrorIs(t, err, program.ErrTimeout)
	assert.EqualError(t, err, "sleep failed: it ran past the limit of 50ms")
}
