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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kubego/module_utils/ansible"
	"kubego/module_utils/text"
)

type reader struct {
	documents []Document
	// budget is how many more bytes of content may be taken in.
	budget int
}

// Parse reads YAML or JSON text with any number of documents. Errors and origins open with name.
func Parse(name string, data []byte) ([]Document, error) {
	r := &reader{budget: MaxBytes}
	if err := r.text(name, data); err != nil {
		return nil, err
	}
	return r.documents, nil
}

func (r *reader) definition(origin string, value any) error {
	switch v := value.(type) {
	case string:
		if literal := ansible.ParseLiteral(v); literal != nil {
			return r.definition(origin, literal)
		}
		return r.text(origin, []byte(v))
	case []any:
		for i, item := range v {
			if err := r.definition(fmt.Sprintf("%s, item %d", origin, i+1), item); err != nil {
				return err
			}
		}
		return nil
	}
	return r.add(origin, value, false)
}

func (r *reader) text(name string, data []byte) error {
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
		if err := r.add(origin, value, true); err != nil {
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
	{regexp.MustCompile(`(?s)invalid map key: .*`), "a key is not text; if the file holds {{ }}, use the template option"},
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

func (r *reader) add(origin string, value any, saved bool) error {
	value, err := r.normalize(value, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		object, ok := value.(map[string]any)
		if !ok && value != nil {
			return fmt.Errorf("%s is not a dictionary, as a Kubernetes object must be; for a file's name, use src", origin)
		}
		if len(object) == 0 {
			continue
		}
		if saved {
			dropServerFields(object)
		}
		r.documents = append(r.documents, Document{&unstructured.Unstructured{Object: object}, origin})
	}
	return nil
}

// dropServerFields makes saved `kubectl get` output usable: its resourceVersion and uid would tie it
// to one moment of one object. A dictionary keeps them, since a playbook that has just read the
// object may rely on that lock.
func dropServerFields(object map[string]any) {
	items, _ := object["items"].([]any)
	for _, item := range items {
		if inner, ok := item.(map[string]any); ok {
			dropServerFields(inner)
		}
	}
	metadata, _ := object["metadata"].(map[string]any)
	if metadata["uid"] == nil || metadata["creationTimestamp"] == nil {
		return
	}
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "selfLink", "managedFields"} {
		delete(metadata, key)
	}
	annotations, _ := metadata["annotations"].(map[string]any)
	for _, key := range []string{"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"} {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}
