package ansible

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

func spellings(options []Option) (known []string) {
	for _, option := range options {
		known = append(append(known, option.Name), option.Aliases...)
	}
	return known
}

// DropUnknown takes from args, with a warning, what the options struct that target points to lacks.
func (t *Task) DropUnknown(args map[string]any, target any) {
	known := spellings(optionsOf(reflect.TypeOf(target).Elem()))
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if slices.Contains(known, name) {
			continue
		}
		delete(args, name)
		hint := ""
		if near := Nearest(name, known); near != "" {
			hint = fmt.Sprintf(" Did you mean '%s'?", near)
		}
		t.Warn("%s has no option '%s', and ignores it.%s", t.name, name, hint)
	}
}

func refuseUnknown(module, prefix string, options []Option, args map[string]any) error {
	known := spellings(options)
	var unknown, hints []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if slices.Contains(known, name) {
			continue
		}
		unknown = append(unknown, prefix+name)
		if near := Nearest(name, known); near != "" {
			hints = append(hints, fmt.Sprintf(" Did you mean '%s' for '%s'?", near, name))
		}
	}
	if unknown == nil {
		return nil
	}
	slices.Sort(known)
	return fmt.Errorf("Unsupported parameters for (%s) module: %s.%s Supported parameters include: %s.",
		module, strings.Join(unknown, ", "), strings.Join(hints, ""), strings.Join(known, ", "))
}

// Nearest returns the candidate that word is most likely a typo of, or "" if none is close.
func Nearest(word string, candidates []string) string {
	best, bound := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		if len(word) > len(candidate)+bound {
			continue
		}
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bound {
			best, bound = candidate, d
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
