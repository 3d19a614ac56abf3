package transport

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCaptureTakesTwiceItsSize(t *testing.T) {
	const size = 16 << 20
	capture, chunk := &Capture{Name: "stdout", Limit: size}, make([]byte, chunkBytes)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range size / chunkBytes {
		_, err := capture.Write(chunk)
		require.NoError(t, err)
	}
	require.Len(t, capture.String(), size)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(3*size))

	_, err := capture.Write([]byte("x"))
	assert.ErrorContains(t, err, "stdout: its size exceeds the limit of 16 MiB")
	assert.Empty(t, capture.String())
}
