// Package nested reads and sets fields deep inside decoded JSON, where any level may be missing or
// of another type than expected.
package nested

import "maps"

// Get returns the field at the path, or T's zero value if it is missing or is not a T. It does not copy.
func Get[T any](value any, path ...string) T {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

// Map is Get for a dictionary.
func Map(value any, path ...string) map[string]any { return Get[map[string]any](value, path...) }

// Maps returns the dictionaries of the list at the path, and leaves out its other items.
func Maps(value any, path ...string) []map[string]any {
	var found []map[string]any
	for _, item := range Get[[]any](value, path...) {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}

// With returns a copy of object that has the value at the path. Only the dictionaries on the path are copied.
func With(object map[string]any, value any, path ...string) map[string]any {
	out := make(map[string]any, len(object)+1)
	maps.Copy(out, object)
	if len(path) > 1 {
		value = With(Map(object, path[0]), value, path[1:]...)
	}
	out[path[0]] = value
	return out
}

// Without returns a copy of object that lacks the field at the path. Only the dictionaries on the path are copied.
func Without(object map[string]any, path ...string) map[string]any {
	out := maps.Clone(object)
	if len(path) == 1 {
		delete(out, path[0])
	} else if inner := Map(object, path[0]); inner != nil {
		out[path[0]] = Without(inner, path[1:]...)
	}
	return out
}
