package review

import (
	"slices"
	"strconv"
	"strings"

	"kubego/module_utils/diff"
)

// segment is a dictionary's key, or a list's item as `name=web` or by its index.
type segment struct {
	key string
	// indexes are the places that an item has, before and after. They are nil for a key.
	indexes []int
}

func (s segment) matches(word string) bool {
	index, err := strconv.Atoi(word)
	return word == s.key || s.indexes != nil && (word == "*" || err == nil && slices.Contains(s.indexes, index))
}

// path leads to a field.
type path []segment

func (p path) key(key string) path { return append(slices.Clip(p), segment{key: key}) }

func (p path) item(key string, indexes ...int) path {
	return append(slices.Clip(p), segment{key, append([]int{}, indexes...)})
}

func (p path) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].key
}

// String spells the path as the plan does.
func (p path) String() (text string) {
	for _, s := range p {
		if s.indexes != nil {
			text += "[" + s.key + "]"
		} else {
			text = diff.ChildPath(text, s.key)
		}
	}
	return text
}

// identity differs for any two paths, whatever their keys hold.
func (p path) identity() string {
	var words strings.Builder
	for _, s := range p {
		words.WriteString(strconv.Quote(s.key))
	}
	return words.String()
}

// overlaps reports whether the pattern names the field, something that holds it, or a part of it.
func (p path) overlaps(pattern []string) bool {
	for i := range min(len(p), len(pattern)) {
		if !p[i].matches(pattern[i]) {
			return false
		}
	}
	return true
}

func (p path) isUnder(pattern ...string) bool { return len(p) >= len(pattern) && p.overlaps(pattern) }

func (p path) is(pattern ...string) bool { return len(p) == len(pattern) && p.overlaps(pattern) }
