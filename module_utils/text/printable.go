package text

import (
	"strings"
	"unicode"
)

// Printable makes text from elsewhere safe for a terminal. It drops colour and cursor sequences, and every other
// control character but the newline and the tab.
func Printable(words string) string {
	var out strings.Builder
	for words != "" {
		var before string
		before, words, _ = strings.Cut(words, "\x1b[")
		out.WriteString(strings.Map(printableRune, before))
		// A sequence is its parameters and one final character.
		words = strings.TrimLeftFunc(words, func(r rune) bool { return r >= '0' && r <= '?' })
		if words != "" && words[0] >= '@' && words[0] <= '~' {
			words = words[1:]
		}
	}
	return out.String()
}

func printableRune(r rune) rune {
	if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
		return -1
	}
	return r
}
