package mask

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
)

// labels tell two masked values apart, as in the diff of a Secret.
var labels = [2]string{" (before)", " (after)"}

// sides is one place in a diff, before and after. A side that lacks it is nil.
type sides [2]any

// Diff masks an object's diff. What differed still differs, and what was equal still is.
func (m *Mask) Diff(difference ansible.Diff) ansible.Diff {
	if len(m.texts)+len(m.fields) > 0 {
		m.noteMatches(difference.Before)
		m.noteMatches(difference.After)
		masked := m.mask(sides{difference.Before, difference.After}, m.fields)
		difference.Before, difference.After = masked[0], masked[1]
	}
	return difference
}

// Text masks one text.
func (m *Mask) Text(text string) string {
	return replace(text, m.texts.find(text), func(string) string { return ansible.Stars })
}

// Fields returns the paths of hidden_fields.
func (m *Mask) Fields() diff.Hidden { return m.fields }

// mask takes what is left of the hidden fields' paths at this place.
func (m *Mask) mask(values sides, fields [][]string) (masked sides) {
	kinds := [2]reflect.Kind{reflect.ValueOf(values[0]).Kind(), reflect.ValueOf(values[1]).Kind()}
	nests := slices.Contains(kinds[:], reflect.Map) || slices.Contains(kinds[:], reflect.Slice)
	switch {
	case slices.ContainsFunc(fields, func(rest []string) bool { return len(rest) == 0 }):
		for side, value := range values {
			if value != nil {
				masked[side] = ansible.Stars
			}
		}
	case !nests:
		masked = m.maskTexts(values)
	case values[0] != nil && values[1] != nil && kinds[0] != kinds[1]:
		return sides{m.mask(sides{values[0], nil}, fields)[0], m.mask(sides{nil, values[1]}, fields)[1]}
	case slices.Contains(kinds[:], reflect.Map):
		return m.maskMaps(values, fields)
	default:
		return m.maskLists(values, fields)
	}
	if masked[0] == masked[1] && !reflect.DeepEqual(values[0], values[1]) {
		return sides{fmt.Sprint(masked[0], labels[0]), fmt.Sprint(masked[1], labels[1])}
	}
	return masked
}

// below returns the rest of each path that starts with one of the keys.
func below(fields [][]string, keys ...string) (rests [][]string) {
	for _, path := range fields {
		if slices.Contains(keys, path[0]) {
			rests = append(rests, path[1:])
		}
	}
	return rests
}

func (m *Mask) maskMaps(values sides, fields [][]string) (masked sides) {
	both := [2]map[string]any{nested.Map(values[0]), nested.Map(values[1])}
	out, taken := [2]map[string]any{{}, {}}, sets.New[string]()
	for _, key := range sets.List(sets.KeySet(both[0]).Union(sets.KeySet(both[1]))) {
		stem := m.Text(key)
		shown := stem
		for count := 2; taken.Has(shown); count++ {
			shown = fmt.Sprintf("%s (%d)", stem, count)
		}
		taken.Insert(shown)
		for side, inner := range m.mask(sides{both[0][key], both[1][key]}, below(fields, key)) {
			if _, has := both[side][key]; has {
				out[side][shown] = inner
			}
		}
	}
	for side := range values {
		if masked[side] = values[side]; both[side] != nil {
			masked[side] = out[side]
		}
	}
	return masked
}

func (m *Mask) maskLists(values sides, fields [][]string) (masked sides) {
	both := [2][]any{nested.Get[[]any](values[0]), nested.Get[[]any](values[1])}
	out := [2][]any{make([]any, len(both[0])), make([]any, len(both[1]))}
	for _, indexes := range pairItems(both[0], both[1]) {
		var items sides
		for side, i := range indexes {
			if i >= 0 {
				items[side] = both[side][i]
			}
		}
		items = m.mask(items, below(fields, strconv.Itoa(indexes[0]), strconv.Itoa(indexes[1])))
		for side, i := range indexes {
			if i >= 0 {
				out[side][i] = items[side]
			}
		}
	}
	for side := range values {
		if values[side] != nil {
			masked[side] = out[side]
		}
	}
	return masked
}

// pairItems returns each item's index before and after, or -1. Equal items are paired first, and then those with one name or none.
func pairItems(before, after []any) (pairs [][2]int) {
	sameName := func(a, b any) bool { return nested.Get[string](a, "name") == nested.Get[string](b, "name") }
	paired := [2]map[int]bool{{}, {}}
	for _, match := range []func(a, b any) bool{reflect.DeepEqual, sameName} {
		for i := range before {
			for j := 0; j < len(after) && !paired[0][i]; j++ {
				if !paired[1][j] && match(before[i], after[j]) {
					pairs, paired[0][i], paired[1][j] = append(pairs, [2]int{i, j}), true, true
				}
			}
		}
	}
	for side, list := range [][]any{before, after} {
		for i := range list {
			if alone := [2]int{-1, -1}; !paired[side][i] {
				alone[side] = i
				pairs = append(pairs, alone)
			}
		}
	}
	return pairs
}

func (m *Mask) maskTexts(values sides) sides {
	texts := [2]string{textOf(values[0]), textOf(values[1])}
	found := [2][]span{merged(m.texts.find(texts[0])), merged(m.texts.find(texts[1]))}
	for side, text := range texts {
		spans, other := found[side], texts[1-side]
		// What a hidden value replaces may be one that no revision has, such as a password that was set by hand.
		if side == 0 && len(spans) < len(found[1]) {
			spans = append(spans, linesNotIn(text, other)...)
		}
		if len(spans) == 0 {
			continue
		}
		values[side] = replace(text, spans, func(hidden string) string {
			if other == "" || strings.Contains(other, hidden) {
				return ansible.Stars
			}
			return ansible.Stars + labels[side]
		})
	}
	return values
}

func linesNotIn(text, other string) (spans []span) {
	others, start := sets.New(strings.Split(other, "\n")...), 0
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" && !others.Has(line) {
			spans = append(spans, span{start, start + len(line)})
		}
		start += len(line) + 1
	}
	return spans
}

func replace(text string, spans []span, with func(hidden string) string) string {
	var out strings.Builder
	done := 0
	for _, s := range merged(spans) {
		out.WriteString(text[done:s.start] + with(text[s.start:s.end]))
		done = s.end
	}
	return out.String() + text[done:]
}
