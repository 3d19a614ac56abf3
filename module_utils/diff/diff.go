// Package diff compares two versions of an object, and shows the difference with hidden fields cut
// and Secret values masked. It needs no cluster.
package diff

import (
	"maps"
	"reflect"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
)

// LastApplied is kubectl's annotation for client-side apply.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

var lastApplied = Hidden{{"metadata", "annotations", LastApplied}}

// bookkeeping is the metadata that the server sets by itself on a write, and differently in a dry run.
var bookkeeping = Hidden{
	{"metadata", "managedFields"}, {"metadata", "resourceVersion"}, {"metadata", "generation"},
	{"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "selfLink"},
}

// Changed reports whether a write turned before into something else. Nil is a missing object. A
// difference in hidden fields counts too, unless metadata.managedFields is among them: that is how
// playbooks written for kubernetes.core ask for a field to be ignored.
func Changed(before, after map[string]any, hidden Hidden) bool {
	if before == nil || after == nil {
		return (before == nil) != (after == nil)
	}
	if equal(bookkeeping.cut(before), bookkeeping.cut(after)) {
		return !equal(owners(hidden.cut(before)), owners(hidden.cut(after)))
	}
	return !hidden.coversManagedFields() || !equal(content(before, hidden), content(after, hidden))
}

// Objects returns only what differs, headed by the object's name. Nil is a missing object.
// The last-applied annotation repeats the other changes, so it is shown only if there are none.
func Objects(name string, before, after map[string]any, hidden Hidden) ansible.Diff {
	older, newer := content(before, hidden), content(after, hidden)
	if before == nil || after == nil {
		older, newer = Hidden{{"status"}}.cut(older), Hidden{{"status"}}.cut(newer)
	}
	if isSecret(before) || isSecret(after) {
		older, newer = maskSecret(older, newer)
	}
	if was, is := lastApplied.cut(older), lastApplied.cut(newer); !equal(was, is) {
		older, newer = was, is
	}
	older, newer = differing(older, newer)
	onlyOwners := equal(bookkeeping.cut(before), bookkeeping.cut(after))
	if onlyOwners && Changed(before, after, hidden) {
		older, newer = differing(owners(before), owners(after))
		older, newer = asManagedFields(older), asManagedFields(newer)
	}
	return ansible.Diff{BeforeHeader: name, AfterHeader: name, Before: older, After: newer}
}

func content(object map[string]any, hidden Hidden) map[string]any {
	return bookkeeping.cut(hidden.Cut(object))
}

func differing(before, after map[string]any) (older, newer map[string]any) {
	older, newer = map[string]any{}, map[string]any{}
	maps.Copy(older, before)
	maps.Copy(newer, after)
	for key, was := range before {
		is, both := after[key]
		wasMap, wasNested := was.(map[string]any)
		isMap, stillNested := is.(map[string]any)
		if both && equal(was, is) {
			delete(older, key)
			delete(newer, key)
		} else if wasNested && stillNested {
			older[key], newer[key] = differing(wasMap, isMap)
		}
	}
	return older, newer
}

// owners maps each field manager to its fields, without the times and the order, which move on their own.
func owners(object map[string]any) map[string]any {
	found := map[string]any{}
	for _, entry := range nested.Maps(object, "metadata", "managedFields") {
		key := ""
		for _, part := range []string{"manager", "operation", "apiVersion", "subresource"} {
			if word, _ := entry[part].(string); word != "" {
				key += " " + word
			}
		}
		// The server makes up this manager at the second apply of an object in which the first owned no field.
		if key != "" && entry["manager"] != "before-first-apply" {
			found[key[1:]] = entry["fieldsV1"]
		}
	}
	return found
}

func asManagedFields(owners map[string]any) map[string]any {
	return map[string]any{"metadata": map[string]any{"managedFields": owners}}
}

func equal(a, b any) bool { return reflect.DeepEqual(a, b) }

func parseLastApplied(object map[string]any) (applied map[string]any, ok bool) {
	text := nested.Get[string](object, "metadata", "annotations", LastApplied)
	return applied, utiljson.Unmarshal([]byte(text), &applied) == nil
}

func withLastApplied(object map[string]any, text string) map[string]any {
	return nested.With(object, text, "metadata", "annotations", LastApplied)
}
