package reconcile

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// In these lists the merge key may repeat: one port on TCP and on UDP, or a variable given twice.
// A strategic merge then mixes the items up, so we merge such a list and send it whole.
var ambiguousLists = map[string]struct{ keys, qualifiers []string }{
	"ports":                     {[]string{"port", "containerPort"}, []string{"protocol"}},
	"env":                       {[]string{"name"}, nil},
	"hostAliases":               {[]string{"ip"}, nil},
	"topologySpreadConstraints": {[]string{"topologyKey"}, []string{"whenUnsatisfiable"}},
}

// named is a step in a path that picks a list's item by its name.
type named string

// threeVersions are private copies of what was last applied, what is wanted and what is live.
type threeVersions struct {
	previous, wanted, live map[string]any
	// whole has the path of each list that wanted now holds merged, and the other two no longer hold.
	whole [][]any
}

func disambiguate(previous, wanted, live map[string]any) (*threeVersions, error) {
	var copies [3]map[string]any
	data, err := json.Marshal([]any{previous, wanted, live})
	if err == nil {
		err = utiljson.Unmarshal(data, &copies)
	}
	v := &threeVersions{previous: copies[0], wanted: copies[1], live: copies[2]}
	v.walk(nil, v.previous, v.wanted, v.live)
	return v, err
}

func (v *threeVersions) walk(path []any, previous, wanted, live map[string]any) {
	for field, value := range wanted {
		here := append(slices.Clip(path), field)
		if merged, ok := mergeAmbiguous(field, previous[field], value, live[field]); ok {
			if wanted[field] = merged; reflect.DeepEqual(merged, live[field]) {
				delete(wanted, field)
			} else {
				v.whole = append(v.whole, here)
			}
			delete(previous, field)
			delete(live, field)
		} else if inner, ok := value.(map[string]any); ok {
			v.walk(here, descend(previous, field), inner, descend(live, field))
		} else if field == "containers" || field == "initContainers" {
			for _, container := range dictionaries(value) {
				name := named(fmt.Sprint(container["name"]))
				// A container that is new is taken as it is.
				if existing := descend(live[field], name); existing != nil {
					v.walk(append(slices.Clip(here), name), descend(previous[field], name), container, existing)
				}
			}
		}
	}
}

// markWhole tells the server to take the merged lists in a strategic patch as they are.
func (v *threeVersions) markWhole(patch map[string]any) map[string]any {
	for _, path := range v.whole {
		var parent any = patch
		for _, step := range path[:len(path)-1] {
			if field, ok := step.(string); ok {
				fields, _ := parent.(map[string]any)
				parent = fields[field]
			} else {
				parent = descend(parent, step)
			}
		}
		fields, _ := parent.(map[string]any)
		field, _ := path[len(path)-1].(string)
		if list, ok := fields[field].([]any); ok {
			fields[field] = append(list, map[string]any{"$patch": "replace"})
		}
	}
	return patch
}

// descend gives the dictionary under a key or a name, or nil.
func descend(parent, step any) map[string]any {
	if field, ok := step.(string); ok {
		fields, _ := parent.(map[string]any)
		child, _ := fields[field].(map[string]any)
		return child
	}
	for _, item := range dictionaries(parent) {
		if named(fmt.Sprint(item["name"])) == step {
			return item
		}
	}
	return nil
}

// dictionaries gives nil for anything but a list of plain dictionaries, which is the server's to judge.
func dictionaries(value any) []map[string]any {
	list, _ := value.([]any)
	var items []map[string]any
	for _, item := range list {
		fields, ok := item.(map[string]any)
		if !ok || fields["$patch"] != nil {
			return nil
		}
		items = append(items, fields)
	}
	return items
}

// keyedList is a list whose items are told apart by key, qualifier and occurrence.
type keyedList struct {
	ids   []string
	items map[string]map[string]any
	// uses counts the items with each merge key.
	uses map[string]int
}

func keyed(field string, value any) keyedList {
	list := keyedList{items: map[string]map[string]any{}, uses: map[string]int{}}
	seen := map[string]int{}
	for _, item := range dictionaries(value) {
		words := func(names []string) (text string) {
			for _, name := range names {
				if item[name] != nil && (name != "protocol" || item[name] != "TCP") {
					text += fmt.Sprint(item[name], " ")
				}
			}
			return text
		}
		key := words(ambiguousLists[field].keys)
		id := key + words(ambiguousLists[field].qualifiers)
		list.uses[key]++
		seen[id]++
		id += fmt.Sprint("#", seen[id])
		list.ids, list.items[id] = append(list.ids, id), item
	}
	return list
}

// mergeAmbiguous merges a list as a strategic merge means to, if a key that is wanted repeats.
func mergeAmbiguous(field string, previousValue, wantedValue, liveValue any) (merged []any, ok bool) {
	if _, known := ambiguousLists[field]; !known || liveValue == nil {
		return nil, false
	}
	previous, wanted, live := keyed(field, previousValue), keyed(field, wantedValue), keyed(field, liveValue)
	for key, uses := range wanted.uses {
		ok = ok || max(uses, previous.uses[key], live.uses[key]) > 1
	}
	if !ok {
		return nil, false
	}
	queue := wanted.ids
	// takeWanted emits the wanted items up to the next that exists, so that they keep their order.
	takeWanted := func() {
		for exists := false; !exists && len(queue) > 0; queue = queue[1:] {
			id := queue[0]
			item := map[string]any{}
			maps.Copy(item, live.items[id])
			maps.DeleteFunc(item, func(key string, _ any) bool { return previous.items[id][key] != nil })
			maps.Copy(item, wanted.items[id])
			merged, exists = append(merged, withoutNulls(item)), live.items[id] != nil
		}
	}
	for _, id := range live.ids {
		if wanted.items[id] != nil {
			takeWanted()
		} else if previous.items[id] == nil {
			merged = append(merged, live.items[id])
		}
	}
	takeWanted()
	return merged, true
}
