package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v2"

	"kubego/module_utils/text"
)

func (r *reader) decode(name string, data []byte, take func(origin string, value any) error) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("%s: %w", name, text.TooLarge(MaxBytes))
	}
	next := yaml.NewDecoder(bytes.NewReader(data)).Decode
	// YAML parsers refuse some JSON: escaped emoji, and several objects in a row.
	if isJSON(data) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		next = decoder.Decode
	}
	for number := 1; ; number++ {
		origin := fmt.Sprintf("%s, document %d", name, number)
		var value any
		if err := next(&value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %s", origin, syntaxError(err))
		}
		value, err := r.normalize(value, 0)
		if err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
		if err := take(origin, value); err != nil {
			return err
		}
	}
}

func isJSON(data []byte) bool {
	if start := bytes.TrimSpace(data); !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")) {
		return false
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		if err := decoder.Decode(&json.RawMessage{}); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// These complaints quote the text, which may be a password.
var quotingErrors = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(?s)unknown anchor .*`), "an alias has no anchor; quote a value that starts with *"},
	{regexp.MustCompile(`(?s)invalid map key: .*`), "a key is not text; quote a value that starts with {{, or render the file as a template"},
	{regexp.MustCompile("(?s)cannot decode .* as a "), "a value does not fit its tag "},
	{regexp.MustCompile(`exceeded max depth of \d+`), text.ErrTooDeep.Error()},
	{regexp.MustCompile(`document contains excessive aliasing`), "its aliases expand past the limit"},
}

func syntaxError(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, known := range quotingErrors {
		if known.pattern.MatchString(message) {
			return known.pattern.ReplaceAllString(message, known.replacement)
		}
	}
	return message
}
