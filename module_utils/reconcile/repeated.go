package reconcile

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"kubego/internal/nested"
)

// In some lists the merge key may repeat: one port on TCP and on UDP, or a variable given twice. A
// strategic merge patch then edits, deletes or moves the wrong item (kubernetes/kubernetes#39188 for
// ports, #58477 for env). So such a list is taken out of the patch, merged here, and written whole.

// threeWay has private copies of what was last applied, what is desired and what is live, less the
// lists whose key repeats.
type threeWay struct {
	previous, desired, live map[string]any
	// lists are those that were taken out and that differ from the live ones once merged.
	lists []mergedList
}

// mergedList is the new value of a field, in the dictionary that parent finds in an object.
type mergedList struct {
	parent func(object map[string]any) map[string]any
	field  string
	items  []any
}

func withoutRepeatedKeys(previous, desired, live map[string]any) *threeWay {
	v := &threeWay{previous: deepCopy(previous), desired: deepCopy(desired), live: deepCopy(live)}
	v.extract(nil, func(object map[string]any) map[string]any { return object }, v.previous, v.desired, v.live)
	return v
}

func (v *threeWay) extract(at path, find func(map[string]any) map[string]any, previous, desired, live map[string]any) {
	if desired["$patch"] != nil {
		return
	}
	for field, value := range desired {
		if inner, isMap := value.(map[string]any); isMap {
			findInner := func(object map[string]any) map[string]any { return nested.Map(find(object), field) }
			v.extract(at.with(field), findInner, nested.Map(previous, field), inner, nested.Map(live, field))
			continue
		}
		key, merges := mergeKeyAt(at.with(field))
		list, plain := itemsOf(value)
		if !merges || !plain || value == nil {
			continue
		}
		previousList, liveList := nested.Maps(previous, field), nested.Maps(live, field)
		if repeated := key.repeated(liveList, previousList, list); len(repeated) > 0 {
			merged := key.merge(repeated, previousList, list, liveList)
			if !reflect.DeepEqual(merged, live[field]) && len(merged)+len(liveList) > 0 {
				v.lists = append(v.lists, mergedList{find, field, merged})
			}
			delete(previous, field)
			delete(desired, field)
			delete(live, field)
			continue
		}
		previousItems, liveItems := key.counterparts(list, previousList), key.counterparts(list, liveList)
		for i, item := range list {
			findItem := func(object map[string]any) map[string]any {
				return key.counterparts(items{item}, nested.Maps(find(object), field))[0]
			}
			v.extract(at.with(field), findItem, previousItems[i], item, liveItems[i])
		}
	}
}

// result is what the server would make of live with a strategic merge patch, with the merged lists put back.
func (v *threeWay) result(live, patch map[string]any, meta strategicpatch.LookupPatchMeta) (map[string]any, error) {
	merged, err := strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(deepCopy(live), deepCopy(patch), meta)
	for _, list := range v.lists {
		if parent := list.parent(merged); parent != nil {
			parent[list.field] = list.items
		}
	}
	return merged, err
}

// merge does what a strategic merge means to. The desired items come in their order, a new one as
// early as it can. Those of others keep their places, and those that only previous has go.
func (k mergeKey) merge(repeated map[string]bool, previousList, desiredList, liveList items) []any {
	previous, desired, live := k.index(previousList, repeated), k.index(desiredList, repeated), k.index(liveList, repeated)
	named, position := k.index(desiredList, nil).byID, map[string]int{}
	var others []string
	for i, id := range live.ids {
		position[id] = i
		overridesDesired := k.lastWins && named[k.of(live.byID[id])] != nil
		if desired.byID[id] == nil && previous.byID[id] == nil && !overridesDesired {
			others = append(others, id)
		}
	}
	// A further occurrence of a desired item must stay behind it, or the next merge would take one for the other.
	isFurtherOccurrence := func(other string, of items) bool {
		return slices.ContainsFunc(of, func(item map[string]any) bool {
			return k.of(item) == k.of(live.byID[other]) && k.qualifierOf(item) == k.qualifierOf(live.byID[other])
		})
	}
	merged := []any{}
	for i, id := range desired.ids {
		for ; len(others) > 0 && position[others[0]] < position[id] && !isFurtherOccurrence(others[0], desiredList[i:]); others = others[1:] {
			merged = append(merged, live.byID[others[0]])
		}
		merged = append(merged, mergeItem(previous.byID[id], desired.byID[id], live.byID[id]))
	}
	for _, id := range others {
		merged = append(merged, live.byID[id])
	}
	return merged
}

// mergeItem merges three ways. The lists inside such an item are all replaced whole.
func mergeItem(previous, desired, live map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, live)
	for field := range previous {
		delete(merged, field)
	}
	for field, value := range desired {
		if inner, isMap := value.(map[string]any); isMap {
			merged[field] = mergeItem(nested.Map(previous, field), inner, nested.Map(live, field))
		} else if value != nil {
			merged[field] = value
		} else {
			delete(merged, field)
		}
	}
	return merged
}
