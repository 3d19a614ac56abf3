package filesync

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWordsStayTextInAScript(t *testing.T) {
	const word = "it's \"$HOME\" `id` \\n %s *\n; exit 1\n"
	var s script
	s.add("printf %%s %s", word)
	shell := exec.Command("sh", "-c", interpreter)
	shell.Stdin = strings.NewReader(s.String() + "\n")
	output, err := shell.Output()
	require.NoError(t, err)
	assert.Equal(t, word, string(output))

	shell = exec.Command("sh", "-c", interpreter)
	shell.Stdin = strings.NewReader(s.String())
	output, err = shell.Output()
	require.Error(t, err, "a script that is cut short must not run")
	assert.Empty(t, output)
}
