package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?`)
	uuid      = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

	// No two runs agree on the values of these keys, so only their types count.
	volatile = []string{"resourceVersion", "resource_version", "duration", "clusterIP", "clusterIPs", "podIP", "podIPs", "containerID"}
)

// normalize takes out of a result what differs between any two runs. The replacer
// does that for the run's own names.
func normalize(value any, names *strings.Replacer) any {
	switch v := value.(type) {
	case map[string]any:
		object := map[string]any{}
		for key, child := range v {
			if slices.Contains(volatile, key) && child != "None" {
				object[key] = fmt.Sprintf("(%T)", child)
			} else {
				object[names.Replace(key)] = normalize(child, names)
			}
		}
		return object
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = normalize(v[i], names)
		}
		return list
	case string:
		return uuid.ReplaceAllString(timestamp.ReplaceAllString(names.Replace(v), "(time)"), "(uid)")
	}
	return value
}
