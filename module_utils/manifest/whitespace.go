package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"kubego/module_utils/internal/leaves"
)

// A tab, or a no-break space copied from a web page, looks like the space that YAML needs. The parser's
// complaint is then about something else, often on another line, or it has none.

const noBreakSpace = "\u00a0"

var (
	misplacedNoBreakSpace = regexp.MustCompile(`(?m)^[ -]*\x{a0}|^[ -]*[\w./"'-]+:\x{a0}`)
	indentingTab          = regexp.MustCompile(`(?m)^[ -]*\t`)
	// swallowedPair is a value that was meant as a dictionary or a list.
	swallowedPair = regexp.MustCompile(`^(([a-z][\w./-]*:|-)\x{a0}|\x{a0} *(-|[\w./-]+:) )[^\n]*$`)
)

const (
	noBreakSpaceAdvice = "a no-break space (U+00A0) stands where YAML needs a plain space; replace it"
	tabAdvice          = "it is indented with a tab; indent with spaces, not tabs"
)

// blameWhitespace names the misplaced tab or no-break space that is nearest to a syntax error's line.
// It returns "" if there is none, or if the error remains once they are all plain spaces.
func blameWhitespace(data []byte, line int) string {
	mended := bytes.ReplaceAll(bytes.ReplaceAll(data, []byte(noBreakSpace), []byte(" ")), []byte("\t"), []byte("  "))
	if bytes.Equal(mended, data) {
		return ""
	}
	remaining := firstErrorLine(mended)
	cause, number := "", 0
	for text := range bytes.Lines(data) {
		number++
		// The parser may name the line on which the broken block began.
		if number > line && (cause != "" || remaining != 0) {
			break
		}
		// A tab's width is unknown, so one on the complaint's own line is blamed even if an error remains.
		if remaining != 0 && remaining <= line && number != line {
			continue
		}
		if misplacedNoBreakSpace.Match(text) {
			cause = fmt.Sprintf("line %d: %s", number, noBreakSpaceAdvice)
		} else if indentingTab.Match(text) {
			cause = fmt.Sprintf("line %d: %s", number, tabAdvice)
		}
	}
	return cause
}

// checkNoBreakSpaces is for text that parses, but not into what it looks like.
func (r *reader) checkNoBreakSpaces(origin string, data []byte, value any) error {
	if _, isScalar := value.(string); isScalar || hasMisreadKey(value) {
		if found := misplacedNoBreakSpace.FindIndex(data); found != nil {
			return fmt.Errorf("%s: line %d: %s", origin, 1+bytes.Count(data[:found[0]], []byte("\n")), noBreakSpaceAdvice)
		}
	}
	leaves.Map(value, func(at leaves.Path, leaf any) any {
		if words, _ := leaf.(string); swallowedPair.MatchString(words) {
			r.warn("%s: %s is read as text, because of a no-break space (U+00A0) in it. If it is not text, replace that with a plain space.", origin, strings.Join(at, "."))
		}
		return leaf
	})
	return nil
}

// hasMisreadKey finds a key that starts with indentation, or holds the rest of its line.
func hasMisreadKey(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			if misplacedNoBreakSpace.MatchString(key) || hasMisreadKey(item) {
				return true
			}
		}
	case []any:
		for _, item := range v {
			if hasMisreadKey(item) {
				return true
			}
		}
	}
	return false
}
