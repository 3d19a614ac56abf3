package rendermatch

import (
	"strconv"
)

// DiffersOnlyBy reports whether one input of the templates can account for all that tells value from the samples
// that were rendered with it. The samples without that input show which parts it shapes. Neither may be empty.
func DiffersOnlyBy(value any, with, without []any) bool {
	switch {
	case Fits(value, with), Fits(value, without):
		return true
	case Fits(with[0], without):
		return false
	}
	own, withParts, withoutParts := parts(value), each(with, parts), each(without, parts)
	for _, keys := range []map[string]any{own, withParts[0]} {
		for key := range keys {
			pick := func(all map[string]any) any { return all[key] }
			if !DiffersOnlyBy(own[key], each(withParts, pick), each(withoutParts, pick)) {
				return false
			}
		}
	}
	return true
}

// parts returns a map's entries or a list's items, and nothing for any other value.
func parts(value any) map[string]any {
	entries, _ := value.(map[string]any)
	if list, isList := value.([]any); isList {
		entries = map[string]any{}
		for i, item := range list {
			entries[strconv.Itoa(i)] = item
		}
	}
	return entries
}
