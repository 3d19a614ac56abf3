package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Hidden is the parsed hidden_fields option. The zero value hides nothing.
type Hidden [][]string

// ParseHidden reads paths such as a.b, a[0].b and a[key.with/dots].
func ParseHidden(paths []string) (Hidden, error) { return ParsePaths("hidden_fields", paths) }

// ParsePaths is ParseHidden for a setting of another name.
func ParsePaths(setting string, paths []string) (Hidden, error) {
	var hidden Hidden
	for _, path := range paths {
		keys, ok := splitPath(path)
		if !ok {
			return nil, fmt.Errorf("%s: %q is not a path such as a.b, a[0].b or a[key.with/dots]", setting, path)
		}
		hidden = append(hidden, keys)
	}
	return hidden, nil
}

func splitPath(path string) (keys []string, ok bool) {
	for rest := path; rest != ""; {
		var key string
		if inner, bracketed := strings.CutPrefix(rest, "["); bracketed {
			if key, rest, ok = strings.Cut(inner, "]"); !ok {
				return nil, false
			}
			// A path that matched nothing because of its quotes would show what it was meant to hide.
			key = strings.Trim(key, `"'`)
		} else {
			end := strings.IndexAny(rest+".", ".[")
			key, rest = rest[:end], rest[end:]
		}
		if key == "" {
			return nil, false
		}
		keys, rest = append(keys, key), strings.TrimPrefix(rest, ".")
	}
	return keys, keys != nil
}

// Cut returns the object without the hidden fields, and leaves the original as it is. They are also
// cut from the copy of the object in its last-applied annotation.
func (h Hidden) Cut(object map[string]any) map[string]any {
	if len(h) == 0 || object == nil {
		return object
	}
	object = h.cut(object)
	if applied, ok := parseLastApplied(object); ok {
		paths := slices.Clone(h)
		for _, path := range h {
			if path[0] == "data" && isSecret(object) {
				paths = append(paths, append([]string{"stringData"}, path[1:]...))
			}
		}
		if rest := paths.cut(applied); !equal(rest, applied) {
			data, _ := json.Marshal(rest)
			return withLastApplied(object, string(data))
		}
	}
	return object
}

// coversManagedFields reports whether any of metadata.managedFields is hidden, such as only its times.
func (h Hidden) coversManagedFields() bool {
	return slices.ContainsFunc(h, func(path []string) bool {
		return path[0] == "metadata" && (len(path) == 1 || path[1] == "managedFields")
	})
}

func (h Hidden) cut(object map[string]any) map[string]any {
	rest, _ := without(object, h).(map[string]any)
	return rest
}

// without takes all paths at once, so that an index means the same for each.
func without(value any, paths [][]string) any {
	switch v := value.(type) {
	case map[string]any:
		out := maps.Clone(v)
		for key, item := range v {
			if rest, keep := cutFrom(key, item, paths); keep {
				out[key] = rest
			} else {
				delete(out, key)
			}
		}
		return out
	case []any:
		out := make([]any, 0, len(v))
		for i, item := range v {
			if rest, keep := cutFrom(strconv.Itoa(i), item, paths); keep {
				out = append(out, rest)
			}
		}
		return out
	}
	return value
}

// cutFrom also drops a parent that is left empty, whose mere presence would count as a change.
func cutFrom(key string, item any, paths [][]string) (rest any, keep bool) {
	var tails [][]string
	for _, path := range paths {
		if path[0] == key {
			tails = append(tails, path[1:])
		}
	}
	if tails == nil {
		return item, true
	}
	if slices.ContainsFunc(tails, func(tail []string) bool { return len(tail) == 0 }) {
		return nil, false
	}
	rest = without(item, tails)
	return rest, isEmpty(item) || !isEmpty(rest)
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return false
}
