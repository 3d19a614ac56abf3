package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrintable(t *testing.T) {
	for words, want := range map[string]string{
		"plain\n\tzwölf":           "plain\n\tzwölf",
		"\x1b[1;31mred\x1b[0m\r\n": "red\n",
		"\x1b]0;title\a":           "]0;title",
		"\x1b\x1b[m[2J":            "[2J",
		"a\u009b2J\b\u202eb":       "a2Jb",
		"\x9b2J":                   "\ufffd2J",
		"cut short\x1b[1":          "cut short",
	} {
		assert.Equal(t, want, Printable(words), "%q", words)
	}
}
