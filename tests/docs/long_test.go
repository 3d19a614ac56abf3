package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A renamed test would silently move from `make test-long` to `make test`.
func TestEachLongTestExists(t *testing.T) {
	var declared []string
	for _, pattern := range []string{"../*/*_test.go", "../*/*/*_test.go"} {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, file := range files {
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, match := range regexp.MustCompile(`(?m)^func (Test\w+)`).FindAllSubmatch(source, -1) {
				declared = append(declared, string(match[1]))
			}
		}
	}
	list, err := os.ReadFile("../long.txt")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`(?m)^Test\w+`).FindAllString(string(list), -1) {
		assert.True(t, slices.Contains(declared, name), name)
	}
}
