package filesync

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderIsListedInBoundedMemory(t *testing.T) {
	other := endpoint{folder, []string{"shared", "absent"}}
	found, err := readEndpoint(bufio.NewReader(strings.NewReader("folder\x00.kubego-x\x00a\x00b\x00c\x00shared\x00shared\x00\x00")), other)
	require.NoError(t, err)
	assert.Equal(t, endpoint{folder, []string{"a", "b", "shared"}}, found)

	names := strings.Repeat(strings.Repeat("n", 255)+"\x00", 4096)
	var parts []io.Reader
	for range 257 {
		parts = append(parts, strings.NewReader(names))
	}
	_, err = readEndpoint(bufio.NewReader(io.MultiReader(parts...)), other)
	assert.ErrorContains(t, err, "limit of 256 MiB")
}
