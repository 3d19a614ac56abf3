package k8s

import (
	"cmp"
	"slices"
	"strings"

	"kubego/module_utils/kube"
)

// ordered keeps the input's order, except that a Namespace or CRD moves just ahead of the first
// document that needs it. Deletion takes the same order backwards.
func (b *batch) ordered() []*step {
	providers := map[string]*step{}
	for _, s := range slices.Backward(b.steps) {
		if isNamespace(s.object) {
			providers["namespace "+s.object.GetName()] = s
		} else if declared := crdIn(s.object); declared != nil {
			for _, key := range declared.keys() {
				providers[key] = s
			}
		}
	}
	var ordered []*step
	placed := map[*step]bool{nil: true}
	place := func(steps ...*step) {
		for _, s := range steps {
			if !placed[s] {
				placed[s], ordered = true, append(ordered, s)
			}
		}
	}
	if b.options.PruneSet != "" {
		place(providers["namespace "+b.setNamespace()])
	}
	for _, s := range b.steps {
		place(providers["namespace "+cmp.Or(s.object.GetNamespace(), b.client.Namespace)], providers[kindKey(s.object)], s)
	}
	if b.options.State == "absent" {
		slices.Reverse(ordered)
	}
	return ordered
}

func isNamespace(object *kube.Object) bool {
	return object.GetAPIVersion() == "v1" && slices.Contains([]string{"namespace", "namespaces", "ns"}, strings.ToLower(object.GetKind()))
}

func kindKey(object *kube.Object) string {
	return strings.ToLower(object.GetKind()) + "." + object.GroupVersionKind().Group
}
