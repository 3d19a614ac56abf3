package ansible

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxEscapings bounds the work on one message. A webhook that quotes an object's last-applied
// annotation, which holds a JSON file, escapes that file's strings three times.
const maxEscapings = 8

// span is the bytes of a message from start up to end.
type span struct {
	start, end int
	// value is what was found there, trimmed, if it is a known one.
	value string
}

// form is one way to write a value.
type form struct{ text, value string }

// valueFinder finds any of a set of values in a message, in a time that hardly depends on their number.
type valueFinder struct {
	known map[string]bool
	// unindexed values wait for the first search, because most tasks end without a message.
	unindexed []string
	// byPrefix has each form of each value under its first minConcealed bytes.
	byPrefix map[string][]form
	// names say where a trimmed value comes from.
	names map[string][]string
}

func (f *valueFinder) add(values []string) {
	if f.known == nil {
		f.known, f.byPrefix, f.names = map[string]bool{}, map[string][]form{}, map[string][]string{}
	}
	for _, value := range values {
		if !f.known[value] {
			f.known[value] = true
			f.unindexed = append(f.unindexed, value)
		}
	}
}

func (f *valueFinder) index() {
	for _, value := range f.unindexed {
		trimmed := strings.TrimSpace(value)
		if len(trimmed) < minConcealed {
			continue
		}
		forms := []string{trimmed, base64.StdEncoding.EncodeToString([]byte(value))}
		for _, encoded := range []string{url.QueryEscape(trimmed), url.PathEscape(trimmed)} {
			if !slices.Contains(forms, encoded) {
				forms = append(forms, encoded)
			}
		}
		if !utf8.ValidString(trimmed) {
			// This conversion turns each byte that is not UTF-8 into U+FFFD, as a JSON encoder does.
			forms = append(forms, string([]rune(trimmed)))
		}
		for _, text := range forms {
			f.byPrefix[text[:minConcealed]] = append(f.byPrefix[text[:minConcealed]], form{text, trimmed})
		}
	}
	f.unindexed = nil
}

// find returns where the values are. It unescapes the message rather than escape the values, because
// encoders differ in what they escape, and each level of quoting may come from another encoder.
func (f *valueFinder) find(message string) []span {
	f.index()
	if len(f.byPrefix) == 0 {
		return nil
	}
	var found []span
	level := unescaped{text: message}
	for range maxEscapings + 1 {
		for i := 0; i+minConcealed <= len(level.text); {
			longest := f.longestAtStart(level.text[i:])
			length := len(longest.text)
			if length > 0 {
				found = append(found, span{level.origin(i), level.origin(i + length), longest.value})
			}
			i += max(length, 1)
		}
		next := level.unescape()
		if len(next.text) == len(level.text) {
			break
		}
		level = next
	}
	return found
}

func (f *valueFinder) longestAtStart(text string) (longest form) {
	for _, candidate := range f.byPrefix[text[:minConcealed]] {
		if len(candidate.text) > len(longest.text) && strings.HasPrefix(text, candidate.text) {
			longest = candidate
		}
	}
	return longest
}

// unescaped is a message with some levels of backslash escapes undone.
type unescaped struct {
	text string
	// origins has the offset in the message of each byte of text, and of its end. It is nil for the message itself.
	origins []int
}

func (u unescaped) origin(i int) int {
	if u.origins == nil {
		return i
	}
	return u.origins[i]
}

// unescape undoes one more level.
func (u unescaped) unescape() unescaped {
	if !strings.Contains(u.text, `\`) {
		return u
	}
	text, origins := make([]byte, 0, len(u.text)), make([]int, 0, len(u.text)+1)
	for rest := u.text; rest != ""; {
		origin := u.origin(len(u.text) - len(rest))
		text, rest = appendUnescaped(text, rest)
		for len(origins) < len(text) {
			origins = append(origins, origin)
		}
	}
	return unescaped{string(text), append(origins, u.origin(len(u.text)))}
}

// appendUnescaped moves the first byte or escape sequence of text to out, and returns the rest of text.
func appendUnescaped(out []byte, text string) ([]byte, string) {
	if text[0] != '\\' || len(text) == 1 {
		return append(out, text[0]), text[1:]
	}
	if strings.IndexByte(`"'/`, text[1]) >= 0 {
		return append(out, text[1]), text[2:]
	}
	if r := surrogatePair(text); r != utf8.RuneError {
		return utf8.AppendRune(out, r), text[2*unicodeEscapeLength:]
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil:
		return append(out, text[0]), text[1:]
	case multibyte:
		return utf8.AppendRune(out, r), rest
	}
	return append(out, byte(r)), rest
}

// surrogatePair reads JSON's two escapes for a character past U+FFFF, or returns utf8.RuneError.
func surrogatePair(text string) rune {
	if len(text) < 2*unicodeEscapeLength {
		return utf8.RuneError
	}
	return utf16.DecodeRune(unicodeEscape(text), unicodeEscape(text[unicodeEscapeLength:]))
}

// replaceSpans puts one replacement in place of each group of spans that overlap: that of the value which starts it.
func replaceSpans(message string, spans []span, replacement func(value string) string) string {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(message[done:s.start])
			out.WriteString(replacement(s.value))
		}
		done = max(done, s.end)
	}
	return out.String() + message[done:]
}
