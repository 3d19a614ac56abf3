package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlnode "go.yaml.in/yaml/v3"

	"kubego/module_utils/text"
)

var notUTF8 = regexp.MustCompile(`^(invalid|incomplete) .*(UTF-8|Unicode character$).*`)

// The first three complaints quote the text, which may be a password. The others do not say what to mend.
var rewordings = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(?s)^unknown anchor .*`), "an alias has no anchor; quote a value that starts with *"},
	{regexp.MustCompile(`(?s)^invalid map key: .*`), "a key is not text; quote a value that starts with {{, or render the file as a template"},
	{regexp.MustCompile("(?s)^cannot decode .* as a "), "a value does not fit its tag "},
	{notUTF8, "the text is not UTF-8; save it in that encoding"},
	{regexp.MustCompile(`^found character that cannot start any token`), "$0; indent with spaces, not tabs, and quote a value that starts with @, % or `"},
}

var (
	numbered = regexp.MustCompile(`(?s)^line (\d+): (.*)`)
	// The library counts lines from zero in its parser's complaints, and from one in its scanner's.
	fromZero = regexp.MustCompile(`^did not find expected (key|node content|<|'-'|',')|^found (undefined tag|duplicate %|incompatible YAML)`)
)

// syntaxError words the YAML library's refusal of data, with the true line.
func syntaxError(data []byte, err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(message, "exceeded max depth"):
		return text.ErrTooDeep.Error()
	case message == "document contains excessive aliasing":
		return "its aliases expand past the limit"
	}
	line, message := locate(data, message)
	if cause := blameWhitespace(data, line); cause != "" {
		return cause
	}
	for _, known := range rewordings {
		message = known.pattern.ReplaceAllString(message, known.replacement)
	}
	if line == 0 {
		return message
	}
	return fmt.Sprintf("line %d: %s", line, message)
}

// firstErrorLine is 0 for text that parses.
func firstErrorLine(data []byte) int {
	for next := decoderFor(data); ; {
		if err := next(&decoded{}); errors.Is(err, io.EOF) {
			return 0
		} else if err != nil {
			line, _ := locate(data, strings.TrimPrefix(err.Error(), "yaml: "))
			return max(line, 1)
		}
	}
}

// locate splits a complaint into its line, counted from one, and the rest.
func locate(data []byte, message string) (line int, rest string) {
	if match := numbered.FindStringSubmatch(message); match == nil {
		line = lineOf(data, message)
	} else {
		line, _ = strconv.Atoi(match[1])
		message = match[2]
		if fromZero.MatchString(message) {
			line++
		}
		// An unclosed bracket or quote is noticed past the last line.
		line = min(line, 1+bytes.Count(bytes.TrimRight(data, "\r\n"), []byte("\n")))
	}
	return line, message
}

var unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)

// lineOf places a complaint that names no line, and returns 0 if it cannot.
func lineOf(data []byte, complaint string) int {
	at := -1
	if match := unknownAnchor.FindStringSubmatch(complaint); match != nil {
		if found := regexp.MustCompile(`(?m)(^|[:,\[{-]) *\*` + regexp.QuoteMeta(match[1]) + `([^\w-]|$)`).FindIndex(data); found != nil {
			at = found[0]
		}
	} else if strings.HasPrefix(complaint, "control characters") {
		at = bytes.IndexFunc(data, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) || r == '\v' || r == '\f' })
	} else if notUTF8.MatchString(complaint) {
		at = bytes.IndexRune(data, utf8.RuneError)
	}
	if at >= 0 {
		return 1 + bytes.Count(data[:at], []byte("\n"))
	}
	// What is left either parses and has no meaning, or is on the line that the library takes for none.
	for decoder := yamlnode.NewDecoder(bytes.NewReader(data)); ; {
		var document yamlnode.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return 0
		} else if err != nil {
			return 1
		}
		if line := meaninglessLine(&document); line > 0 {
			return line
		}
	}
}

// meaninglessLine finds a key that is a dictionary or a list, or a value that does not fit its tag.
func meaninglessLine(node *yamlnode.Node) int {
	if node.Kind == yamlnode.ScalarNode && node.Style&yamlnode.TaggedStyle != 0 && node.Decode(new(any)) != nil {
		return node.Line
	}
	for i, child := range node.Content {
		if node.Kind == yamlnode.MappingNode && i%2 == 0 && child.Kind&(yamlnode.MappingNode|yamlnode.SequenceNode) != 0 {
			return child.Line
		}
		if line := meaninglessLine(child); line > 0 {
			return line
		}
	}
	return 0
}
