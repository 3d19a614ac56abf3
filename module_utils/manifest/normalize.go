package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"kubego/module_utils/text"
)

// valueCost stands for the punctuation around a value, so that many empty ones count too.
const valueCost = 2

var errTooLarge = fmt.Errorf("with what came before it, and with aliases expanded, %w", text.TooLarge(MaxBytes))

// normalize copies a decoded value into the types that apimachinery expects, within the limits.
func (r *reader) normalize(value any, depth int) (_ any, err error) {
	if depth > text.MaxDepth {
		return nil, text.ErrTooDeep
	}
	word, _ := value.(string)
	r.budget -= valueCost + len(word)
	if r.budget < 0 {
		return nil, errTooLarge
	}
	switch v := value.(type) {
	case map[string]any:
		return normalizeMap(r, v, depth)
	case map[any]any:
		return normalizeMap(r, v, depth)
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			if out[i], err = r.normalize(item, depth+1); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
	return scalar(value)
}

func normalizeMap[K comparable](r *reader, in map[K]any, depth int) (_ any, err error) {
	out := make(map[string]any, len(in))
	for key, item := range in {
		if any(key) == nil {
			return nil, errors.New("a key is null; quote it")
		}
		name, isText := any(key).(string)
		if !isText {
			name = fmt.Sprint(key)
			if name == "true" || name == "false" {
				r.warn("A manifest has an unquoted key such as yes, no, on or off, which YAML reads as true or false, as kubectl does. Quote it.")
			}
		}
		r.budget -= len(name)
		if out[name], err = r.normalize(item, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func scalar(value any) (any, error) {
	switch v := value.(type) {
	case ambiguous:
		number, err := scalar(v.value)
		v.value = number
		return v, err
	case int:
		return int64(v), nil
	case uint64:
		return float64(v), nil
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole, nil
		}
		number, _ := v.Float64()
		return scalar(number)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, errors.New("a number is infinite or not a number, which JSON cannot hold; quote it")
		}
		// That is how 1e3 comes back from the server, and it must compare equal.
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return int64(v), nil
		}
	case time.Time:
		return v.Format(time.RFC3339Nano), nil
	}
	return value, nil
}
