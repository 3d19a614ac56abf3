package reconcile

import (
	"slices"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// A set of fields has the format of managedFields: "f:name" is a field, `k:{"name":"a"}` a list's item with that key,
// and `v:"a"` one with that value.

// isOwnedByAnother reports whether any manager but the given one has a field, whose path is in that format.
func isOwnedByAnother(object *kube.Object, manager string, path ...string) bool {
	return slices.ContainsFunc(nested.Maps(object.Object, "metadata", "managedFields"), func(entry map[string]any) bool {
		return entry["manager"] != manager && nested.Map(entry["fieldsV1"], path...) != nil
	})
}

// ownsWhole reports whether a set of fields has one of the value's dictionaries as a single field.
func ownsWhole(fields map[string]any, value any) bool {
	if len(fields) == 0 {
		return fields != nil && nested.Map(value) != nil
	}
	for step, inner := range fields {
		if field, named := strings.CutPrefix(step, "f:"); named && ownsWhole(nested.Map(inner), nested.Map(value)[field]) {
			return true
		}
		if strings.HasPrefix(step, "k:") && slices.ContainsFunc(nested.Get[[]any](value), func(item any) bool { return ownsWhole(nested.Map(inner), item) }) {
			return true
		}
	}
	return false
}
