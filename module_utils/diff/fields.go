package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
)

// Fields lists the values that differ in a diff from Objects, which has cut and masked them.
func Fields(difference ansible.Diff) []ansible.Field {
	return fieldsOfMaps("", nested.Map(difference.Before), nested.Map(difference.After))
}

func fieldsAt(path string, before, after any) []ansible.Field {
	if equal(before, after) {
		return nil
	}
	var inner []ansible.Field
	wasList, wasItems := itemsOf(before)
	isList, stillItems := itemsOf(after)
	switch {
	case isMapOrUnset(before) && isMapOrUnset(after):
		inner = fieldsOfMaps(path, nested.Map(before), nested.Map(after))
	case wasItems && stillItems:
		inner = fieldsOfLists(path, wasList, isList)
	}
	// Nothing inside differs if the value is a scalar, or an empty one that comes or goes, as emptyDir does.
	if inner == nil {
		return []ansible.Field{{Path: path, Before: before, After: after}}
	}
	return inner
}

func isMapOrUnset(value any) bool {
	_, isMap := value.(map[string]any)
	return isMap || value == nil
}

// itemsOf is false for anything but null or a list of dictionaries. Other lists, such as args, read best whole.
func itemsOf(value any) (items []map[string]any, ok bool) {
	list, isList := value.([]any)
	items = nested.Maps(value)
	return items, value == nil || isList && len(items) == len(list)
}

func fieldsOfMaps(path string, before, after map[string]any) (fields []ansible.Field) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		fields = append(fields, fieldsAt(ChildPath(path, key), before[key], after[key])...)
	}
	return fields
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// ChildPath spells a path as hidden_fields does.
func ChildPath(path, key string) string {
	switch {
	case !plainKey.MatchString(key):
		return path + "[" + key + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

func fieldsOfLists(path string, before, after []map[string]any) []ansible.Field {
	wasNames, wasNamed := namesOf(before)
	isNames, stillNamed := namesOf(after)
	if wasNamed && stillNamed {
		return fieldsByName(path, before, after, wasNames, isNames)
	}
	return fieldsByIndex(path, before, after)
}

// namesOf maps each item's name to its index. It is false unless every item has a name of its own.
func namesOf(items []map[string]any) (indexes map[string]int, ok bool) {
	indexes = make(map[string]int, len(items))
	for i, item := range items {
		if name := nested.Get[string](item, "name"); name != "" {
			indexes[name] = i
		}
	}
	return indexes, len(indexes) == len(items)
}

// fieldsByName also reports a new order, which matters among init containers and variables.
func fieldsByName(path string, before, after []map[string]any, wasAt, isAt map[string]int) (fields []ansible.Field) {
	itemPath := func(name string) string { return path + "[name=" + name + "]" }
	var oldOrder, newOrder []string
	for _, item := range before {
		name := nested.Get[string](item, "name")
		if _, stays := isAt[name]; stays {
			oldOrder = append(oldOrder, name)
		} else {
			fields = append(fields, ansible.Field{Path: itemPath(name), Before: item})
		}
	}
	for _, item := range after {
		name := nested.Get[string](item, "name")
		if i, existed := wasAt[name]; existed {
			newOrder = append(newOrder, name)
			fields = append(fields, fieldsAt(itemPath(name), before[i], item)...)
		} else {
			fields = append(fields, ansible.Field{Path: itemPath(name), After: item})
		}
	}
	if !slices.Equal(oldOrder, newOrder) {
		fields = append(fields, ansible.Field{Path: path + "[*].name", Before: oldOrder, After: newOrder})
	}
	return fields
}

// fieldsByIndex passes over the items that both lists have. The others count as edited if they keep their places.
func fieldsByIndex(path string, before, after []map[string]any) (fields []ansible.Field) {
	itemPath := func(i int) string { return fmt.Sprintf("%s[%d]", path, i) }
	removed, added := unmatched(before, after), unmatched(after, before)
	if slices.Equal(removed, added) {
		for _, i := range added {
			fields = append(fields, fieldsAt(itemPath(i), before[i], after[i])...)
		}
		return fields
	}
	for _, i := range removed {
		fields = append(fields, ansible.Field{Path: itemPath(i), Before: before[i]})
	}
	for _, i := range added {
		fields = append(fields, ansible.Field{Path: itemPath(i), After: after[i]})
	}
	return fields
}

// unmatched returns the indexes of the items that other lacks, or has fewer times.
func unmatched(items, other []map[string]any) (indexes []int) {
	encode := func(item map[string]any) string {
		data, _ := json.Marshal(item) // it was decoded from JSON
		return string(data)
	}
	counts := map[string]int{}
	for _, item := range other {
		counts[encode(item)]++
	}
	for i, item := range items {
		key := encode(item)
		counts[key]--
		if counts[key] < 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Record puts an object's difference on the task, and lists the change with it. Only what outlasts the change has fields.
func Record(task *ansible.Task, change ansible.Change, difference ansible.Diff) {
	task.AddDiff(difference)
	if task.ListsChanges() && (change.Action == ansible.Updated || change.Action == ansible.Replaced) {
		change.Fields = Fields(difference)
	}
	task.AddChange(change)
}

// ActionOf tells what turned before into after. Nil is a missing object.
func ActionOf(before, after map[string]any) ansible.Action {
	switch {
	case before == nil:
		return ansible.Created
	case after == nil:
		return ansible.Deleted
	}
	return ansible.Updated
}
