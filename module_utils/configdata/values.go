package configdata

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/module_utils/ansible"
)

// maxBytes is what the API server allows for all the values of one object.
const maxBytes = 1 << 20

// values are the keys that a task gives.
type values struct {
	content map[string]string
	// origins has where each key came from, also for the keys that are generated and so have no content yet.
	origins map[string]string
	size    int
}

func newValues() *values { return &values{content: map[string]string{}, origins: map[string]string{}} }

// readValues reads every source before anything is written.
func (o *Options) readValues(task *ansible.Task, generate []string) (*values, error) {
	v := newValues()
	for _, key := range slices.Sorted(maps.Keys(o.Data)) {
		value, err := asText(o.Data[key])
		if err != nil {
			return nil, fmt.Errorf("data: the value of %q %w", key, err)
		}
		if err := v.add(key, value, "data"); err != nil {
			return nil, err
		}
	}
	for _, source := range o.FromFiles {
		if err := v.addFiles(task, source); err != nil {
			return nil, fmt.Errorf("from_files: %w", err)
		}
	}
	if o.FromEnvFile != "" {
		if err := v.addEnvFile(task, o.FromEnvFile); err != nil {
			return nil, fmt.Errorf("from_env_file: %w", err)
		}
	}
	for _, key := range generate {
		if err := v.claim(key, "generate"); err != nil {
			return nil, err
		}
	}
	if len(v.origins) == 0 && o.Data == nil {
		return nil, errors.New("the task gives no keys, and would remove all that it once gave; if that is meant, set data: {}")
	}
	return v, nil
}

func (v *values) claim(key, origin string) error {
	if len(validation.IsConfigMapKey(key)) > 0 {
		return fmt.Errorf("%s: %q is not a valid key: use up to 253 letters, digits, -, _ and dots, and do not start with two dots", origin, key)
	}
	if earlier, taken := v.origins[key]; taken {
		return fmt.Errorf("the key %q is given twice, by %s and by %s; remove or rename one", key, earlier, origin)
	}
	v.origins[key] = origin
	return nil
}

func (v *values) add(key, value, origin string) error {
	if err := v.claim(key, origin); err != nil {
		return err
	}
	if v.size += len(value); v.size > maxBytes {
		return fmt.Errorf("%s: with %q the values together exceed the limit of %d MiB", origin, key, maxBytes>>20)
	}
	v.content[key] = value
	return nil
}

// asText refuses a float, because YAML has by then made 1.1 of 1.10.
func asText(value any) (string, error) {
	switch typed := value.(type) {
	case string:
		return typed, nil
	case bool:
		return strconv.FormatBool(typed), nil
	case int64:
		return strconv.FormatInt(typed, 10), nil
	case json.Number:
		if !strings.ContainsAny(typed.String(), ".eE") {
			return typed.String(), nil
		}
	case nil:
		return "", errors.New(`is null; write "" for an empty value, or leave the key out to remove it`)
	case map[string]any, []any:
		return "", errors.New("is a dictionary or list; make it text, as with the to_json filter")
	}
	return "", errors.New("is a decimal number, whose spelling YAML does not keep; quote it")
}

// metadataText makes text of the values of labels or annotations, and keeps their nulls.
func metadataText(option string, given map[string]any) (map[string]any, error) {
	out := make(map[string]any, len(given))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if out[key] = nil; given[key] == nil {
			continue
		}
		text, err := asText(given[key])
		if err != nil {
			return nil, fmt.Errorf("%s: the value of %q %w", option, key, err)
		}
		out[key] = text
	}
	return out, nil
}
