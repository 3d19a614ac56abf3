package review

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"kubego/internal/nested"
	"kubego/module_utils/diff"
)

// field is one value that a write changes. Nil is a value that is not set.
type field struct {
	path path
	// after is what the task sent. It is nil too if the task removes the value and the server puts its default there.
	// stored is what the server made of it.
	before, after, stored any
	// within is the path of the new list item that the field belongs to. Half an item is another item, not less of one.
	within path
}

// effect lists what a write changes by the task's doing.
func (w Write) effect() []field {
	e := effect{Write: w}
	sent := w.plain(w.Sent)
	if w.Action == Change {
		e.compare(nil, w.plain(w.Before), sent, w.plain(w.After))
	} else {
		e.add(nil, nil, sent, w.plain(w.After))
	}
	return e.fields
}

type effect struct {
	Write
	fields []field
}

// notContent is the metadata that names the object, or that the server keeps.
var notContent = []string{"name", "namespace", "managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"}

// plain returns what counts of an object. A Secret's values are decoded, so that stringData and data are one.
func (w Write) plain(object map[string]any) map[string]any {
	// The server works out a Scale's status anew for each answer, and leaves out a count of 0.
	if object["kind"] == "Scale" && object["apiVersion"] == "autoscaling/v1" {
		object = nested.With(nested.Without(object, "status"), nested.Get[int64](object, "spec", "replicas"), "spec", "replicas")
	}
	object = nested.Without(nested.Without(object, "apiVersion"), "kind")
	for _, key := range notContent {
		object = nested.Without(object, "metadata", key)
	}
	// It repeats the other fields, the hidden and unknown ones too.
	object = nested.Without(object, "metadata", "annotations", diff.LastApplied)
	// The controller counts this up, and puts it back whatever a write does to it.
	object = nested.Without(object, "metadata", "annotations", "deployment.kubernetes.io/revision")
	for _, at := range [][]string{{"metadata", "annotations"}, {"metadata"}} {
		if len(nested.Map(object, at...)) == 0 {
			object = nested.Without(object, at...)
		}
	}
	if !w.isSecret() {
		return object
	}
	data := map[string]any{}
	for key, value := range nested.Map(object, "data") {
		if decoded, err := base64.StdEncoding.DecodeString(nested.Get[string](value)); err == nil && value != nil {
			value = string(decoded)
		}
		data[key] = value
	}
	maps.Copy(data, nested.Map(object, "stringData"))
	delete(object, "stringData")
	if delete(object, "data"); len(data) > 0 {
		object = nested.With(object, data, "data")
	}
	return object
}

// isDirective reports a key by which a strategic merge patch says how to merge.
func isDirective(key string) bool {
	name, _, _ := strings.Cut(key, "/")
	return slices.Contains([]string{"$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"}, name)
}

// isWhole reports a dictionary that counts as one value. A CRD's schema would make a plan megabytes long.
func isWhole(at path) bool { return at.last() == "openAPIV3Schema" }

// add lists every value of something new.
func (e *effect) add(at, within path, sent, stored any) {
	fields, isMap := sent.(map[string]any)
	items, isList := itemsOf(sent)
	switch {
	case sent == nil:
	case isMap && (len(fields) > 0 || at == nil) && !isWhole(at):
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !isDirective(key) {
				e.add(at.key(key), within, fields[key], nested.Map(stored)[key])
			}
		}
	case isList && len(items) > 0:
		names, storedItems := namesOf(at, items), nested.Maps(stored)
		places := placesOf(at, items, storedItems)
		for i, item := range items {
			e.add(itemPath(at, names, i), within, item, itemAt(storedItems, places[i]))
		}
		if len(names) > 1 {
			e.fields = append(e.fields, field{path: orderPath(at), after: names, within: within})
		}
	default:
		e.fields = append(e.fields, field{path: at, after: sent, stored: stored, within: within})
	}
}

func (e *effect) compare(at path, before, sent, after any) {
	if reflect.DeepEqual(before, after) {
		return
	}
	was, wasItems := itemsOf(before)
	is, stillItems := itemsOf(after)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(nested.Map(before))), maps.Keys(nested.Map(after)))
	switch {
	case isMapOrUnset(before) && isMapOrUnset(after) && len(keys) > 0 && !isWhole(at):
		// A dictionary that comes with nothing in it but the server's defaults may be a setting of its own.
		if given, isMap := sent.(map[string]any); isMap && len(given) == 0 && before == nil && at != nil {
			e.fields = append(e.fields, field{path: at, after: sent})
		}
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			e.compare(at.key(key), nested.Map(before)[key], nested.Map(sent)[key], nested.Map(after)[key])
		}
	case wasItems && stillItems && len(was)+len(is) > 0:
		e.compareItems(at, was, nested.Maps(sent), is)
	case sent == nil && e.isServers(at, before, after):
	// The server omits a false or a 0 that it was sent, and a local merge may not.
	case after == nil && (isMapOrUnset(sent) || isList(sent)), sent == nil && !isList(after):
		e.fields = append(e.fields, field{path: at, before: before, stored: after})
	case isList(after):
		// A list may be merged, so what was sent does not tell what it becomes.
		e.fields = append(e.fields, field{path: at, before: before, after: after, stored: sent})
	default:
		e.fields = append(e.fields, field{path: at, before: before, after: sent, stored: after})
	}
}

// allocated are the fields that a Service gains and loses with its type or its session affinity.
var allocated = []string{
	"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "nodePort", "healthCheckNodePort", "externalTrafficPolicy",
	"internalTrafficPolicy", "allocateLoadBalancerNodePorts", "timeoutSeconds",
}

// isServers reports whether a change to a field that was not sent is the server's doing. If not, the task has removed the value.
func (e *effect) isServers(at path, before, after any) bool {
	differs := func(key string) bool {
		return nested.Get[string](e.Before, "spec", key) != nested.Get[string](e.After, "spec", key)
	}
	switch {
	case before == nil:
		return true
	case e.Group == "" && e.Resource == "services" && slices.Contains(allocated, at.last()):
		return differs("type") || differs("sessionAffinity")
	}
	// These have no defaults, so a new value is admission's.
	return after != nil && len(at) > 1 && slices.Contains([]string{"annotations", "labels"}, at[len(at)-2].key) ||
		at.last() == "serviceAccount" && nested.Get[string](after) != "" // a copy of serviceAccountName
}

func (e *effect) compareItems(at path, before, sent, after []map[string]any) {
	wasNames, names := namesOf(at, before), namesOf(at, after)
	if len(wasNames) != len(before) || len(names) != len(after) {
		wasNames, names = nil, nil
	}
	origins := originsOf(before, after, wasNames, names)
	sent = slices.DeleteFunc(sent, func(item map[string]any) bool {
		return item["$patch"] == "delete" || len(item) == 1 && item["$patch"] != nil
	})
	places := placesOf(at, sent, after)
	for i, item := range before {
		if !slices.Contains(origins, i) {
			e.fields = append(e.fields, field{path: itemPath(at, wasNames, i), before: item})
		}
	}
	var kept, ordered []int
	for i, item := range after {
		here, given := itemPath(at, names, i), itemAt(sent, slices.Index(places, i))
		if origins[i] >= 0 {
			here[len(at)].indexes = []int{origins[i], i}
			e.compare(here, before[origins[i]], given, item)
			kept, ordered = append(kept, origins[i]), append(ordered, i)
		} else if e.add(here, here, given, item); given != nil && at.last() == "initContainers" {
			ordered = append(ordered, i)
		}
	}
	// Where a new item goes depends on what others have added, and matters only among init containers.
	if slices.IsSorted(kept) && (len(ordered) == len(kept) || len(ordered) < 2) {
		return
	}
	var order []any
	for _, i := range ordered {
		if names != nil {
			order = append(order, names[i])
		} else {
			order = append(order, strconv.Itoa(origins[i]))
		}
	}
	e.fields = append(e.fields, field{path: orderPath(at), after: order})
}

func isMapOrUnset(value any) bool {
	_, isMap := value.(map[string]any)
	return isMap || value == nil
}

func isList(value any) bool {
	_, is := value.([]any)
	return is
}
