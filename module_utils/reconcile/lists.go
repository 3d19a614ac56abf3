package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"kubego/internal/nested"
)

// path is the names of the fields that lead to a value. A list adds none of its own.
type path []string

func (p path) with(field string) path { return append(slices.Clip(p), field) }

// last is the innermost field, or "" at the top. The three lists of containers all read "containers".
func (p path) last() string {
	if len(p) == 0 {
		return ""
	}
	if strings.HasSuffix(p[len(p)-1], "Containers") {
		return "containers"
	}
	return p[len(p)-1]
}

// mergeKey says how a strategic merge patch matches the items of a list.
type mergeKey struct {
	field string
	// qualifier tells apart the items that have the same key, as the protocol does for a port.
	qualifier string
	// lastWins says that an item overrides an earlier one with the same key.
	lastWins bool
}

// mergeKeys has the lists of built-in kinds that merge, by "parent.field". Any other list is replaced whole.
var mergeKeys = map[string]mergeKey{
	".secrets":                       {field: "name"},
	".webhooks":                      {field: "name"},
	"containers.env":                 {field: "name", lastWins: true},
	"containers.ports":               {field: "containerPort", qualifier: "protocol"},
	"containers.volumeDevices":       {field: "devicePath"},
	"containers.volumeMounts":        {field: "mountPath"},
	"metadata.ownerReferences":       {field: "uid"},
	"spec.containers":                {field: "name"},
	"scheduling.resourceClaims":      {field: "name"},
	"spec.drivers":                   {field: "name"},
	"spec.evictionResponders":        {field: "name"},
	"spec.hostAliases":               {field: "ip"},
	"spec.imagePullSecrets":          {field: "name"},
	"spec.matchConditions":           {field: "name"},
	"spec.ports":                     {field: "port", qualifier: "protocol"},
	"spec.resourceClaims":            {field: "name"},
	"spec.schedulingGates":           {field: "name"},
	"spec.topologySpreadConstraints": {field: "topologyKey", qualifier: "whenUnsatisfiable"},
	"spec.variables":                 {field: "name"},
	"spec.volumes":                   {field: "name"},
	"webhooks.matchConditions":       {field: "name"},
}

func mergeKeyAt(list path) (key mergeKey, merges bool) {
	key, merges = mergeKeys[list[:len(list)-1].last()+"."+list.last()]
	return key, merges
}

// itemKeyAt is mergeKeyAt, except that the items of a list that does not merge are matched by name.
func itemKeyAt(list path) (key mergeKey, merges bool) {
	if key, merges = mergeKeyAt(list); !merges {
		key.field = "name"
	}
	return key, merges
}

// items is a list of dictionaries.
type items = []map[string]any

// itemsOf is false for anything but null or a list of plain dictionaries. A list with a directive
// such as $patch is the user's own patch, and is left for the server to read.
func itemsOf(value any) (_ items, ok bool) {
	list, isList := value.([]any)
	found := nested.Maps(value)
	hasDirective := slices.ContainsFunc(found, func(item map[string]any) bool { return item["$patch"] != nil })
	if value != nil && !isList || len(found) < len(list) || hasDirective {
		return nil, false
	}
	return found, true
}

func (k mergeKey) of(item map[string]any) string { return fmt.Sprint(item[k.field]) }

func (k mergeKey) qualifierOf(item map[string]any) string {
	if qualifier := nested.Get[string](item, k.qualifier); qualifier != "TCP" { // the default
		return qualifier
	}
	return ""
}

// repeated returns the keys that stand for more than one item in these versions of a list: a key
// that one version has twice, or a port number that goes by two names with two protocols.
func (k mergeKey) repeated(versions ...items) map[string]bool {
	repeated, first := map[string]bool{}, map[string]map[string]any{}
	for _, version := range versions {
		seen := map[string]bool{}
		for _, item := range version {
			key := k.of(item)
			other := first[key]
			if other == nil {
				first[key], other = item, item
			}
			name, otherName := nested.Get[string](item, "name"), nested.Get[string](other, "name")
			otherPort := name != "" && otherName != "" && name != otherName && item[k.qualifier] != nil && k.qualifierOf(item) != k.qualifierOf(other)
			if seen[key] || otherPort {
				repeated[key] = true
			}
			seen[key] = true
		}
	}
	return repeated
}

// keyedList is one version of a list. An item has the same id in every version.
type keyedList struct {
	ids  []string
	byID map[string]map[string]any
}

// index identifies an item by its key, and if that repeats, by its qualifier and occurrence too.
func (k mergeKey) index(list items, repeated map[string]bool) keyedList {
	keyed, seen := keyedList{byID: make(map[string]map[string]any, len(list))}, map[string]int{}
	for _, item := range list {
		id := k.of(item)
		if repeated[id] {
			id += " " + k.qualifierOf(item)
			seen[id]++
			id += fmt.Sprint(" #", seen[id])
		}
		keyed.ids, keyed.byID[id] = append(keyed.ids, id), item
	}
	return keyed
}

// counterparts returns, for each item of list, the same item in other, or nil.
func (k mergeKey) counterparts(list, other items) items {
	repeated := k.repeated(other, list)
	others, found := k.index(other, repeated), make(items, len(list))
	for i, id := range k.index(list, repeated).ids {
		found[i] = others.byID[id]
	}
	return found
}
