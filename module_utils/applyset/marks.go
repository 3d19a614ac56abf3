package applyset

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// keepMarks are the annotations by which Helm, Flux and Argo CD are told not to delete an object. Flux also takes
// its own as labels. Argo CD's value is a list, and a confirmation is something that a playbook cannot ask for.
var keepMarks = []struct {
	key     string
	values  []string
	asLabel bool
}{
	{"helm.sh/resource-policy", []string{"keep"}, false},
	{"kustomize.toolkit.fluxcd.io/prune", []string{"disabled"}, true},
	{"kustomize.toolkit.fluxcd.io/reconcile", []string{"disabled"}, true},
	{"argocd.argoproj.io/sync-options", []string{"Prune=false", "Prune=confirm", "Delete=false", "Delete=confirm"}, false},
}

// keepMark returns the mark that says to keep an object, as "key: value", or "" if it has none.
func keepMark(object *kube.Object) string {
	annotations, labels := object.GetAnnotations(), object.GetLabels()
	if reconcile.IsProtected(object) {
		return reconcile.ProtectAnnotation + ": " + annotations[reconcile.ProtectAnnotation]
	}
	for _, mark := range keepMarks {
		given := strings.Split(annotations[mark.key], ",")
		if mark.asLabel {
			given = append(given, labels[mark.key])
		}
		for _, item := range given {
			for _, value := range mark.values {
				if strings.EqualFold(strings.TrimSpace(item), value) {
					return mark.key + ": " + value
				}
			}
		}
	}
	return ""
}

// ownersOfMarked maps each direct or indirect owner of a marked member to that member. Were the owner pruned,
// the garbage collector would delete the member.
func (m membership) ownersOfMarked(unlisted []found) map[types.UID]found {
	byUID, owners := map[types.UID]*kube.Object{}, map[types.UID]found{}
	for _, item := range unlisted {
		byUID[item.object.GetUID()] = item.object
	}
	var addOwners func(object *kube.Object, marked found)
	addOwners = func(object *kube.Object, marked found) {
		for _, owner := range object.GetOwnerReferences() {
			if _, known := owners[owner.UID]; !known && byUID[owner.UID] != nil {
				owners[owner.UID] = marked
				addOwners(byUID[owner.UID], marked)
			}
		}
	}
	for _, item := range unlisted {
		if action, _ := m.decide(item.object); action == keep && keepMark(item.object) != "" {
			addOwners(item.object, item)
		}
	}
	return owners
}
