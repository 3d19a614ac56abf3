package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"

	"kubego/module_utils/text"
)

// The first three complaints quote the text, which may be a password. The others do not say what to mend.
var rewordings = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(?s)^unknown anchor .*`), "an alias has no anchor; quote a value that starts with *"},
	{regexp.MustCompile(`(?s)^invalid map key: .*`), "a key is not text; quote a value that starts with {{, or render the file as a template"},
	{regexp.MustCompile("(?s)^cannot decode .* as a "), "a value does not fit its tag "},
	{regexp.MustCompile(`^(invalid|incomplete) .*(UTF-8|Unicode character$).*`), "the text is not UTF-8; save it in that encoding"},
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
	var line int
	if match := numbered.FindStringSubmatch(message); match == nil {
		line = lineOf(data, err)
	} else {
		line, _ = strconv.Atoi(match[1])
		if message = match[2]; fromZero.MatchString(message) {
			line++
		}
		// An unclosed bracket or quote is noticed past the last line.
		line = min(line, 1+bytes.Count(bytes.TrimRight(data, "\r\n"), []byte("\n")))
	}
	for _, known := range rewordings {
		message = known.pattern.ReplaceAllString(message, known.replacement)
	}
	return fmt.Sprintf("line %d: %s", line, message)
}

// lineOf places an error that names no line, by halving: the fewest lines that bring it about end there.
func lineOf(data []byte, err error) int {
	var ends []int
	end := 0
	for line := range bytes.Lines(data) {
		end += len(line)
		ends = append(ends, end)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool {
		for decoder := yaml.NewDecoder(bytes.NewReader(data[:ends[i]])); ; {
			if failure := decoder.Decode(new(any)); failure != nil {
				return failure.Error() == err.Error()
			}
		}
	})
}
