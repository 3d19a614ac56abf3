package reconcile

import (
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// filledFields are what manifests leave empty for a controller to fill in, by "Kind parent.field".
// A caBundle is one in any kind, and so are an aggregated ClusterRole's rules. The server itself
// keeps what it has allocated to a Service.
var filledFields = []string{"PersistentVolumeClaim spec.volumeName", "Pod spec.nodeName"}

// newlineBundle is the placeholder that kubebuilder's manifests have for a caBundle.
const newlineBundle = "Cg=="

// eachPlaceholder calls found for each field of a definition that is left for a controller to fill in.
func eachPlaceholder(resource kube.Resource, desired, live map[string]any, found func(p pair, field string)) {
	aggregated := resource.Is("rbac.authorization.k8s.io", "ClusterRole") && desired["aggregationRule"] != nil
	eachPair(desired, live, func(p pair) {
		for field, value := range p.desired {
			switch {
			case field == "caBundle" && (isZero(value) || value == newlineBundle),
				// The controller overwrites whatever rules the definition has.
				field == "rules" && aggregated && len(p.at) == 0,
				isZero(value) && isBuiltIn(resource) && slices.Contains(filledFields, resource.Kind+" "+p.at.last()+"."+field):
				found(p, field)
			}
		}
	})
}

// keepFilled puts the live values in place of a definition's placeholders. With nullUnsets, a null
// is a request to remove the value and no placeholder.
func keepFilled(resource kube.Resource, desired, live map[string]any, nullUnsets bool) {
	eachPlaceholder(resource, desired, live, func(p pair, field string) {
		if !isZero(p.live[field]) && (p.desired[field] != nil || !nullUnsets) {
			p.desired[field] = deepCopy(p.live[field])
		}
	})
}

// dropPlaceholders is keepFilled for a server-side apply, which would own a value that it repeated.
// A list that is replaced whole has one owner anyway, and would lose the value.
func dropPlaceholders(resource kube.Resource, desired, live map[string]any) {
	eachPlaceholder(resource, desired, live, func(p pair, field string) {
		if p.inList && !isBuiltIn(resource) && !isZero(p.live[field]) {
			p.desired[field] = deepCopy(p.live[field])
		} else if isBuiltIn(resource) || !isZero(p.live[field]) {
			delete(p.desired, field)
		}
	})
}

// isZero reports a value that the server leaves out of a typed object: null, "", 0, false, [] or {}.
func isZero(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return len(nested.Map(value))+len(nested.Get[[]any](value)) == 0
	}
	return value == nil || value == "" || value == int64(0) || value == false
}
