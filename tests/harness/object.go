package harness

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// Object is a JSON object. A whole number in it is an int, one too big for that
// is a json.Number, and one with a fraction or exponent is a float64.
type Object map[string]any

// ParseJSON parses text that must be exactly one JSON object.
func (h *H) ParseJSON(text string) Object {
	h.t.Helper()
	var o Object
	require.NoError(h.t, json.Unmarshal([]byte(text), &o), "not one JSON object: %s", text)
	return o
}

// UnmarshalJSON keeps numbers exact.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	err := decoder.Decode((*map[string]any)(o))
	plainNumbers(map[string]any(*o))
	return err
}

func plainNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = plainNumbers(v[key])
		}
	case []any:
		for i := range v {
			v[i] = plainNumbers(v[i])
		}
	case json.Number:
		if whole, err := strconv.Atoi(v.String()); err == nil {
			return whole
		}
		if fraction, err := v.Float64(); err == nil && strings.ContainsAny(v.String(), ".eE") {
			return fraction
		}
	}
	return value
}

// Get follows a path such as "spec.containers.0.image", or gives nil. Keys may
// hold dots, and "*" collects from every item of a list: "items.*.metadata.name".
func (o Object) Get(path string) any {
	value, _ := lookUp(map[string]any(o), strings.Split(path, "."))
	return value
}

// Has tells whether the path exists, even if its value is null.
func (o Object) Has(path string) bool {
	_, found := lookUp(map[string]any(o), strings.Split(path, "."))
	return found
}

func lookUp(value any, path []string) (any, bool) {
	if len(path) == 0 {
		return value, true
	}
	switch v := value.(type) {
	case map[string]any:
		for n := len(path); n > 0; n-- {
			if child, ok := v[strings.Join(path[:n], ".")]; ok {
				return lookUp(child, path[n:])
			}
		}
	case []any:
		if path[0] == "*" {
			all := make([]any, len(v))
			for i := range v {
				all[i], _ = lookUp(v[i], path[1:])
			}
			return all, true
		}
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(v) {
			return lookUp(v[i], path[1:])
		}
	}
	return nil, false
}

// Text is Get for a string; it gives "" for anything else.
func (o Object) Text(path string) string {
	text, _ := o.Get(path).(string)
	return text
}

// Map is Get for an object; it gives nil for anything else.
func (o Object) Map(path string) Object {
	object, _ := o.Get(path).(map[string]any)
	return object
}

// List is Get for a list; it gives nil for anything else.
func (o Object) List(path string) []any {
	list, _ := o.Get(path).([]any)
	return list
}

// Strings is List with each item as text.
func (o Object) Strings(path string) []string {
	var texts []string
	for _, item := range o.List(path) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// JSON gives the object as compact JSON with sorted keys.
func (o Object) JSON() string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(o); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
