// Package rendermatch decides whether a stored rendering could have come from the same templates as some
// sample renderings, when those templates are partly random.
//
// Whatever all samples agree on, the value must agree on too, down to
// single characters, so that a real edit next to a random password still shows. In doubt it says no.
package rendermatch

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Fits reports whether value agrees with the samples wherever they agree with each other. All are JSON values.
func Fits(value any, samples []any) bool {
	if slices.ContainsFunc(samples, func(sample any) bool { return reflect.DeepEqual(value, sample) }) {
		return true
	}
	switch typed := value.(type) {
	case map[string]any:
		return fitsMap(typed, sameSize(len(typed), samples, func(m map[string]any) int { return len(m) }))
	case []any:
		return fitsList(typed, sameSize(len(typed), samples, func(l []any) int { return len(l) }))
	case nil, bool:
		return false
	}
	// An unquoted random value is now a number and now a string.
	texts := make([]string, len(samples))
	for i, sample := range samples {
		texts[i] = fmt.Sprint(sample)
	}
	return !allEqual(texts) && fitsText(fmt.Sprint(value), texts)
}

// sameSize keeps the samples that can be compared with the value item by item. Fewer samples agree on more,
// so dropping the others only makes the match stricter.
func sameSize[T any](size int, samples []any, sizeOf func(T) int) (kept []T) {
	for _, sample := range samples {
		if typed, ok := sample.(T); ok && sizeOf(typed) == size {
			kept = append(kept, typed)
		}
	}
	return kept
}

func fitsList(value []any, samples [][]any) bool {
	for i, item := range value {
		if !Fits(item, column(samples, i)) {
			return false
		}
	}
	return len(samples) > 0
}

func fitsMap(value map[string]any, samples []map[string]any) bool {
	fixed := func(key string) bool {
		return !slices.ContainsFunc(samples, func(sample map[string]any) bool { _, ok := sample[key]; return !ok })
	}
	// Keys can be random too; those go last, so that they do not shift the others.
	entries := func(object map[string]any) []any {
		var steady, varying []any
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if fixed(key) {
				steady = append(steady, key, object[key])
			} else {
				varying = append(varying, key, object[key])
			}
		}
		return append(steady, varying...)
	}
	return fitsList(entries(value), each(samples, entries))
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func column[T any](rows [][]T, i int) []T { return each(rows, func(row []T) T { return row[i] }) }

func allEqual(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] })
}
