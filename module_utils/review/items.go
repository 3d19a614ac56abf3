package review

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"kubego/internal/nested"
)

// itemsOf is false for anything but null or a list of dictionaries. Any other list, such as args, is one value.
func itemsOf(value any) (items []map[string]any, ok bool) {
	items = nested.Maps(value)
	return items, value == nil || isList(value) && len(items) == len(nested.Get[[]any](value))
}

// itemAt returns nil for the index -1.
func itemAt(items []map[string]any, i int) any {
	if i < 0 {
		return nil
	}
	return items[i]
}

// namesOf returns what tells each item from the others, or nil if only their places do.
func namesOf(at path, items []map[string]any) (names []any) {
	seen := map[string]bool{}
	for _, item := range items {
		name := nameOf(at, item)
		if name == "" || seen[name] {
			return nil
		}
		seen[name], names = true, append(names, name)
	}
	return names
}

func nameOf(at path, item map[string]any) string {
	// Controllers add and remove a node's taints, and so move the others.
	if at.is("spec", "taints") {
		return fmt.Sprintf("%v:%v", item["key"], item["effect"])
	}
	if name := nested.Get[string](item, "name"); name != "" {
		return "name=" + name
	}
	return ""
}

func itemPath(at path, names []any, i int) path {
	if names == nil {
		return at.item(strconv.Itoa(i), i)
	}
	return at.item(nested.Get[string](names[i]), i)
}

// orderPath stands for the order of a list's items.
func orderPath(at path) path { return at.item("order") }

// originsOf returns for each item after a write its index before, or -1 for a new one.
func originsOf(before, after []map[string]any, wasNames, names []any) []int {
	rules := []func(was, is int) bool{func(was, is int) bool { return wasNames[was] == names[is] }}
	if wasNames == nil || names == nil {
		rules = []func(was, is int) bool{
			func(was, is int) bool { return reflect.DeepEqual(before[was], after[is]) },
			// An item that was merged locally lacks its defaults.
			func(was, is int) bool { return agreement(after[is], before[was]) == agreement(after[is], after[is]) },
			func(was, is int) bool { return was == is },
		}
	}
	return pair(len(before), len(after), rules)
}

// pair gives each of count items the first free candidate that the earliest rule accepts, or -1.
func pair(candidates, count int, rules []func(candidate, item int) bool) []int {
	chosen, taken := slices.Repeat([]int{-1}, count), make([]bool, candidates)
	for _, accepts := range rules {
		for item := range count {
			for candidate := 0; candidate < candidates && chosen[item] < 0; candidate++ {
				if !taken[candidate] && accepts(candidate, item) {
					chosen[item], taken[candidate] = candidate, true
				}
			}
		}
	}
	return chosen
}

// placesOf returns for each item that was sent its index in the stored list, or -1. A patch may hold only some items, and parts of them.
func placesOf(at path, sent, stored []map[string]any) []int {
	named := namesOf(at, stored) != nil
	has := func(place, i int) bool { return agreement(sent[i], stored[place]) == agreement(sent[i], sent[i]) }
	return pair(len(stored), len(sent), []func(place, i int) bool{
		func(place, i int) bool { return named && nameOf(at, stored[place]) == nameOf(at, sent[i]) },
		func(place, i int) bool { return place == i && has(place, i) },
		has,
		// The server has rewritten a value. Any pairing is safe, since an item with no counterpart would pass as the server's own.
		func(place, i int) bool { return place == i && len(sent) == len(stored) },
		func(place, i int) bool { return agreement(sent[i], stored[place]) > 0 },
		func(int, int) bool { return true },
	})
}

// agreement counts the values of part that whole has too.
func agreement(part, whole any) (count int) {
	switch typed := part.(type) {
	case nil:
	case map[string]any:
		for key, value := range typed {
			if !isDirective(key) {
				count += agreement(value, nested.Map(whole)[key])
			}
		}
	case []any:
		others := nested.Get[[]any](whole)
		for i := range min(len(typed), len(others)) {
			count += agreement(typed[i], others[i])
		}
	default:
		if part == whole {
			count = 1
		}
	}
	return count
}
