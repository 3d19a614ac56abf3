package mask

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"kubego/module_utils/ansible"
	"kubego/module_utils/internal/leaves"
)

const (
	// minAnywhere is the shortest text that is also found inside a word.
	minAnywhere = 4
	// endLength bounds a regular expression. A longer text is found by that much of each of its ends.
	endLength = 500
	// maxEncodings allows for a Docker login, which is base64 in JSON in base64, in one more encoded file.
	maxEncodings = 3
)

// finder finds texts as templates write them: quoted, escaped, indented or in base64.
type finder map[string]needle

type needle struct {
	// word is the longest part that no quoting changes. Looking for it spares most uses of pattern.
	word    string
	pattern func() *regexp.Regexp
	short   bool
}

type span struct{ start, end int }

// add takes each text and number in a value. As in Ansible, keys and booleans are not secret.
func (f *finder) add(value any) {
	leaves.Map(value, func(_ leaves.Path, leaf any) any {
		text := textOf(leaf)
		// A template prints a large number with an exponent.
		if number, isFloat := leaf.(float64); isFloat {
			f.addText(fmt.Sprint(number))
		}
		f.addText(text)
		// A chart may use only a part of a text, or decode it.
		parts := slices.AppendSeq(ansible.URLPasswords(text), strings.Lines(text))
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil && isText(plain) {
			parts = append(parts, string(plain))
		}
		for _, part := range parts {
			if len(strings.TrimSpace(part)) >= minAnywhere {
				f.addText(part)
			}
		}
		return nil
	})
}

func (f *finder) addText(text string) {
	if *f == nil {
		*f = finder{}
	}
	text = strings.TrimSpace(text)
	if _, known := (*f)[text]; known || text == "" {
		return
	}
	words := append(strings.FieldsFunc(text, func(c rune) bool { return !isPlain(c) }), "")
	(*f)[text] = needle{
		word:    slices.MaxFunc(words, func(a, b string) int { return cmp.Compare(len(a), len(b)) }),
		pattern: sync.OnceValue(func() *regexp.Regexp { return compile([]rune(text)) }),
		short:   len(text) < minAnywhere,
	}
}

func compile(text []rune) *regexp.Regexp {
	var compiled *regexp.Regexp
	if len(text) <= 2*endLength {
		compiled = regexp.MustCompile(patternOf(string(text)))
	} else {
		compiled = regexp.MustCompile(patternOf(string(text[:endLength])) + `(?s:.*)` + patternOf(string(text[len(text)-endLength:])))
	}
	compiled.Longest()
	return compiled
}

// textOf is empty for anything but a text or a number.
func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

func isPlain(c rune) bool { return c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)) }

func isText(data []byte) bool {
	return utf8.Valid(data) && !strings.ContainsFunc(string(data), func(c rune) bool { return !unicode.IsPrint(c) && !unicode.IsSpace(c) })
}

// patternOf matches a text in which JSON, YAML, Go, a shell, a URL or HTML may have escaped any character but a letter or digit.
func patternOf(text string) string {
	const blanks = " \t\r\n"
	var pattern strings.Builder
	for i, c := range text {
		switch {
		case isPlain(c):
			pattern.WriteRune(c)
		case strings.ContainsRune(blanks, c):
			// Indenting and folding change how many there are.
			if i == 0 || !strings.ContainsRune(blanks, rune(text[i-1])) {
				pattern.WriteString(`(?:\s|\\(?:[nrt]|u000[9AD])?|\+|%20|%0[9AD])+`)
			}
		default:
			inURL := strings.ReplaceAll(fmt.Sprintf(" % x", string(c)), " ", "%")
			fmt.Fprintf(&pattern, `(?:\\*%s|(?i:%s|\\+[xu]0*%x)`, regexp.QuoteMeta(string(c)), inURL, c)
			if c == '\'' {
				pattern.WriteString(`|'+|'\\+''|'\\*"'\\*"'`)
			}
			if strings.ContainsRune(`<>&'"`, c) {
				pattern.WriteString(`|&#?\w+;`)
			}
			pattern.WriteString(")")
		}
	}
	return pattern.String()
}

// base64Run goes on over line ends where the lines are long, as when they were wrapped.
var base64Run = regexp.MustCompile(`(?:[A-Za-z0-9+/]{60,}\r?\n *)*[A-Za-z0-9+/]{2,}={0,2}`)

// find returns where a text holds any of the finder's. A run of base64 that holds one counts whole.
func (f finder) find(text string) []span { return f.findWithin(text, maxEncodings, true) }

func (f finder) findWithin(text string, encodings int, shortToo bool) (found []span) {
	for _, n := range f {
		if n.short && !shortToo || !strings.Contains(text, n.word) {
			continue
		}
		for _, match := range n.pattern().FindAllStringIndex(text, -1) {
			if at := (span{match[0], match[1]}); !n.short || at.isWordOf(text) {
				found = append(found, at)
			}
		}
	}
	if encodings == 0 || len(f) == 0 {
		return found
	}
	for _, match := range base64Run.FindAllStringIndex(text, -1) {
		run := strings.TrimRight(strings.Join(strings.Fields(text[match[0]:match[1]]), ""), "=")
		// What comes before the base64, such as a URL's path, may look like more of it.
		for skipped := range min(4, len(run)) {
			plain, _ := base64.RawStdEncoding.DecodeString(run[skipped:]) // it returns what precedes a stray last character
			// Any word decodes to something, in which a short text may occur by chance.
			if len(plain) > 0 && f.findWithin(string(plain), encodings-1, shortToo && skipped == 0 && isText(plain)) != nil {
				found = append(found, span{match[0], match[1]})
				break
			}
		}
	}
	return found
}

func (s span) isWordOf(text string) bool {
	return (s.start == 0 || !isPlain(rune(text[s.start-1]))) && (s.end == len(text) || !isPlain(rune(text[s.end])))
}

// merged sorts spans, and joins those that overlap or touch.
func merged(spans []span) (joined []span) {
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.start, b.start) }) {
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
