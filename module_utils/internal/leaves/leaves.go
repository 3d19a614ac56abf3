// Package leaves rewrites the scalars of a JSON value.
package leaves

// Path is the keys that lead to a scalar, outermost first. A list adds none.
type Path []string

// Key is the nearest one, or "" at the top.
func (p Path) Key() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// Map returns a copy of value in which change has replaced each scalar. Change must not keep the path.
func Map(value any, change func(at Path, leaf any) any) any { return walk(nil, value, change) }

func walk(at Path, value any, change func(Path, any) any) any {
	switch typed := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(typed))
		for key, item := range typed {
			copied[key] = walk(append(at, key), item, change)
		}
		return copied
	case []any:
		copied := make([]any, len(typed))
		for i, item := range typed {
			copied[i] = walk(at, item, change)
		}
		return copied
	}
	return change(at, value)
}
