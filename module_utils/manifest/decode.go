package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v2"

	"kubego/module_utils/text"
)

func (r *reader) decode(name string, data []byte, take func(origin string, value any) error) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("%s: %w", name, text.TooLarge(MaxBytes))
	}
	next := decoderFor(data)
	spelled := r.keepAmbiguous && mayBeAmbiguous(data)
	hasNoBreakSpace := bytes.Contains(data, []byte(noBreakSpace)) && !isJSON(data)
	for number := 1; ; number++ {
		origin := fmt.Sprintf("%s, document %d", name, number)
		document := decoded{spelled: spelled}
		if err := next(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %s", origin, syntaxError(data, err))
		}
		// Other YAML, such as Helm's values, is read without a task.
		if document.joined && r.task != nil {
			return fmt.Errorf("%s has metadata twice, so all before the last would be lost; if it is two objects, put --- between them", origin)
		}
		value, err := r.normalize(document.value, 0)
		if err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
		if hasNoBreakSpace {
			if err := r.checkNoBreakSpaces(origin, data, value); err != nil {
				return err
			}
		}
		if err := take(origin, value); err != nil {
			return err
		}
	}
}

// decoderFor tells JSON apart because YAML parsers refuse some: escaped emoji, and several objects in a row.
func decoderFor(data []byte) func(*decoded) error {
	if isJSON(data) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		return func(document *decoded) error { return decoder.Decode(&document.value) }
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	return func(document *decoded) error { return decoder.Decode(document) }
}

// isJSON leaves text that is not UTF-8 for the YAML parser to refuse: JSON's would change it unseen.
func isJSON(data []byte) bool {
	if start := bytes.TrimSpace(data); !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")) {
		return false
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		if err := decoder.Decode(&json.RawMessage{}); err != nil {
			return errors.Is(err, io.EOF) && utf8.Valid(data)
		}
	}
}

type decoded struct {
	value any
	// joined says that it looks like two objects with no separator, of which YAML keeps the last.
	joined bool
	// spelled asks for ambiguous scalars in both their readings.
	spelled bool
}

func (d *decoded) UnmarshalYAML(unmarshal func(any) error) error {
	var keys struct{ Metadata keyCount }
	if unmarshal(&keys) == nil && keys.Metadata > 1 {
		// This slower reading leaves out what a merge key brought, which is meant to be overridden.
		var own yaml.MapSlice
		_ = unmarshal(&own)
		d.joined = len(slices.DeleteFunc(own, func(pair yaml.MapItem) bool { return pair.Key != "metadata" })) > 1
	}
	if err := unmarshal(&d.value); err != nil || !d.spelled {
		return err
	}
	var node spelledNode
	err := unmarshal(&node)
	d.value = node.value
	return err
}

// keyCount is how often its key is given.
type keyCount int

func (t *keyCount) UnmarshalYAML(func(any) error) error {
	*t++
	return nil
}
