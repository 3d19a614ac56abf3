// Package valuemap copies, merges and compares a chart's values.
package valuemap

import (
	"encoding/json"
	"maps"
)

// AsStored copies values as a release's record returns them, and as Helm reads a file: every number a float.
func AsStored(values map[string]any) (copied map[string]any) {
	data, _ := json.Marshal(values)
	if json.Unmarshal(data, &copied) != nil || copied == nil {
		return map[string]any{}
	}
	return copied
}

// Overlay merges two tables at every depth, and changes neither.
func Overlay(under, over map[string]any) map[string]any {
	merged := maps.Clone(under)
	for key, value := range over {
		lower, wasTable := merged[key].(map[string]any)
		if upper, isTable := value.(map[string]any); wasTable && isTable {
			value = Overlay(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

// Effective lays values over a chart's defaults, for comparing. It leaves out nulls and empty tables,
// which versions of Helm store differently.
func Effective(defaults, values map[string]any) map[string]any {
	merged := Overlay(AsStored(defaults), AsStored(values))
	dropEmpty(merged)
	return merged
}

func dropEmpty(table map[string]any) {
	for key, value := range table {
		inner, isTable := value.(map[string]any)
		dropEmpty(inner)
		if value == nil || isTable && len(inner) == 0 {
			delete(table, key)
		}
	}
}
