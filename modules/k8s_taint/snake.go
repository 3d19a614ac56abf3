package k8staint

import (
	"reflect"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var (
	afterAcronym = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	afterWord    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// snakeNode gives a node the snake_case keys that kubernetes.core returns from this one module. It follows
// the Node type, so that the user's own keys, such as labels, are not renamed.
func snakeNode(node map[string]any) any { return snake(node, reflect.TypeFor[corev1.Node]()) }

func snake(value any, t reflect.Type) any {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch v := value.(type) {
	case string:
		if t.Name() == "Time" {
			return strings.Replace(v, "Z", "+00:00", 1)
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = snake(item, t.Elem())
		}
		return items
	case map[string]any:
		if t.Kind() == reflect.Struct && t.Name() != "FieldsV1" {
			return snakeFields(v, t)
		}
	}
	return value
}

func snakeFields(object map[string]any, t reflect.Type) map[string]any {
	out := map[string]any{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		// The fields of an embedded struct that has a JSON name, such as metadata, belong under that name.
		if name != "" && (len(field.Index) == 1 || t.Field(field.Index[0]).Name == "TypeMeta") {
			key := afterWord.ReplaceAllString(afterAcronym.ReplaceAllString(name, "${1}_$2"), "${1}_$2")
			out[strings.ToLower(key)] = snake(object[name], field.Type)
		}
	}
	return out
}
