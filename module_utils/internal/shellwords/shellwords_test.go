package shellwords

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		" \t\n":             nil,
		"a  b\r\nc":         {"a", "b", "c"},
		`'' a"b c"'d e'`:    {"", "ab cd e"},
		`a\ b \'`:           {"a b", "'"},
		`"\" \\ \$x" '\'`:   {`" \ \$x`, `\`},
		`a;b | #c $(d) é\é`: {"a;b", "|", "#c", "$(d)", "éé"},
	} {
		got, err := Split(line)
		require.NoError(t, err, line)
		assert.Equal(t, want, got, line)
	}
	for _, line := range []string{`secret '`, `"secret\"`, `secret\`} {
		_, err := Split(line)
		require.Error(t, err, line)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{`a "b\" c" 'd'`, `\`, "'\n' \xff", `""''`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, err := Split(line)
		if err != nil {
			return
		}
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
		again, err := Split(strings.Join(quoted, " "))
		require.NoError(t, err)
		assert.Equal(t, words, again)
	})
}
