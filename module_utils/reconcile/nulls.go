package reconcile

import (
	"maps"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// A null has three meanings. In a free-form field it is data. In a typed field it is "unset", though
// the server would store "" or 0 for it in a dictionary such as labels or limits. And a bare
// `annotations:` or `labels:` is what a template leaves when its loop yields nothing, so it asks for nothing.

// dropBareMetadata removes null annotations and labels, which as a patch would remove everyone else's.
func dropBareMetadata(resource kube.Resource, definition map[string]any) {
	eachPair(definition, nil, func(p pair) {
		if p.at.last() == "metadata" && isTyped(resource, p.at) {
			maps.DeleteFunc(p.desired, func(field string, value any) bool {
				return value == nil && (field == "annotations" || field == "labels")
			})
		}
	})
}

// dropTypedNulls prepares a whole object, in which a field is unset by leaving it out.
func dropTypedNulls(resource kube.Resource, definition map[string]any) {
	eachPair(definition, nil, func(p pair) {
		if isTyped(resource, p.at) {
			maps.DeleteFunc(p.desired, func(_ string, value any) bool { return value == nil })
		}
	})
}

// nullMeaning is what a null in a free-form field of a patch does.
type nullMeaning int

const (
	// nullRemoves removes a live value, as in any merge patch. A null that is stored stays.
	nullRemoves nullMeaning = iota
	// nullIsStored stores the null.
	nullIsStored
	// nullIsIgnored leaves the live value as it is, in typed fields too.
	nullIsIgnored
)

// pruneNulls leaves in a patch only the nulls that remove a live value or are data.
func pruneNulls(resource kube.Resource, patch, live map[string]any, meaning nullMeaning) {
	eachPair(patch, live, func(p pair) {
		typed := isTyped(resource, p.at)
		if !typed && (p.inList || meaning == nullIsStored) {
			return
		}
		maps.DeleteFunc(p.desired, func(field string, value any) bool {
			return value == nil && (p.live[field] == nil || p.replaced || meaning == nullIsIgnored)
		})
	})
}

// hasNullData reports whether a custom resource's patch has a null that is to be stored. A merge
// patch cannot carry one: the server drops it even from the items of a list.
func hasNullData(resource kube.Resource, patch map[string]any, meaning nullMeaning) (found bool) {
	eachPair(patch, nil, func(p pair) {
		if !found && !isTyped(resource, p.at) && (p.inList || meaning == nullIsStored) {
			found = slices.Contains(slices.Collect(maps.Values(p.desired)), nil)
		}
	})
	return found
}

// overlay returns live with a merge patch applied. It shares what the patch does not touch.
func overlay(live, patch map[string]any, meaning nullMeaning) map[string]any {
	out := make(map[string]any, len(live)+len(patch))
	maps.Copy(out, live)
	for field, value := range patch {
		if inner, isMap := value.(map[string]any); isMap {
			out[field] = overlay(nested.Map(live, field), inner, meaning)
		} else if value != nil || meaning == nullIsStored {
			out[field] = value
		} else {
			delete(out, field)
		}
	}
	return out
}
