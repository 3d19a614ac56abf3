package reconcile

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// A set of fields has the format of managedFields: "f:name" is a field, `k:{"name":"a"}` a list's item with that key,
// and `v:"a"` one with that value. An item that is itself in the set, and not only some of its fields, is empty or has ".".

// splitFields returns the fields of the object's entries that picks takes, and those of the other entries.
func splitFields(object *kube.Object, picks func(metav1.ManagedFieldsEntry) bool) (picked, rest map[string]any) {
	for _, entry := range object.GetManagedFields() {
		var fields map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal([]byte(entry.FieldsV1.String()), &fields) != nil {
			continue
		}
		if picks(entry) {
			picked = union(picked, fields)
		} else {
			rest = union(rest, fields)
		}
	}
	return picked, rest
}

// union may edit fields.
func union(fields, more map[string]any) map[string]any {
	if fields == nil {
		return more
	}
	if (len(fields) == 0) != (len(more) == 0) {
		fields["."] = map[string]any{}
	}
	for step, inner := range more {
		fields[step] = union(nested.Map(fields, step), nested.Map(inner))
	}
	return fields
}

// withoutFields returns a value as an apply leaves it, whose manager gives up the released fields while the kept ones have an owner.
func withoutFields(value any, released, kept map[string]any) any {
	if len(released) == 0 {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		rest := map[string]any{}
		for field, inner := range value {
			was, stays := nested.Map(released, "f:"+field), nested.Map(kept, "f:"+field)
			if was == nil || stays != nil {
				rest[field] = withoutFields(inner, was, stays)
			}
		}
		return rest
	case []any:
		rest := []any{}
		for _, item := range value {
			was, stays := fieldsOfItem(released, item), fieldsOfItem(kept, item)
			if !hasItself(was) || hasItself(stays) {
				rest = append(rest, withoutFields(item, was, stays))
			}
		}
		return rest
	}
	return value
}

func hasItself(item map[string]any) bool { return item != nil && (len(item) == 0 || item["."] != nil) }

// fieldsOfItem returns the part of a list's set that is about one of its items, or nil.
func fieldsOfItem(list map[string]any, item any) map[string]any {
	for step, fields := range list {
		var id any
		way, text, _ := strings.Cut(step, ":")
		if utiljson.Unmarshal([]byte(text), &id) != nil {
			continue
		}
		if way == "v" && reflect.DeepEqual(id, item) || way == "k" && reflect.DeepEqual(overlay(nested.Map(item), nested.Map(id), nullRemoves), item) {
			return nested.Map(fields)
		}
	}
	return nil
}

// ownsWhole reports whether a set of fields has one of the value's dictionaries as a single field.
func ownsWhole(fields map[string]any, value any) bool {
	if len(fields) == 0 {
		return fields != nil && nested.Map(value) != nil
	}
	for step, inner := range fields {
		if field, named := strings.CutPrefix(step, "f:"); named && ownsWhole(nested.Map(inner), nested.Map(value)[field]) {
			return true
		}
		if strings.HasPrefix(step, "k:") && slices.ContainsFunc(nested.Get[[]any](value), func(item any) bool { return ownsWhole(nested.Map(inner), item) }) {
			return true
		}
	}
	return false
}

// pickFields returns the part of an object that is in own and not in others. It takes lists whole.
func pickFields(object, own, others map[string]any) map[string]any {
	picked := map[string]any{}
	for field, value := range object {
		mine, theirs := nested.Map(own, "f:"+field), nested.Map(others, "f:"+field)
		switch inner := nested.Map(value); {
		case mine == nil:
		case inner != nil && len(mine) > 0:
			if part := pickFields(inner, mine, theirs); len(part) > 0 {
				picked[field] = part
			}
		case theirs == nil:
			picked[field] = value
		}
	}
	return picked
}
