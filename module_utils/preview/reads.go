package preview

import (
	"slices"
	"strings"

	"kubego/module_utils/kube"
)

// madeFrom has, for the kinds that controllers create, the kinds that they create them from.
var madeFrom = map[string][]string{
	"Pod":                   {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob", "ReplicationController"},
	"ReplicaSet":            {"Deployment"},
	"Job":                   {"CronJob"},
	"PersistentVolumeClaim": {"StatefulSet"},
	"Endpoints":             {"Service"},
	"EndpointSlice":         {"Service"},
}

// MayBring reports whether an earlier task would have brought about an object, or one of a collection.
func (r *Run) MayBring(ref kube.Ref) bool {
	_, found := r.causeOf(ref)
	return found
}

// Explains is MayBring for what the cluster lacks. It warns that there is nothing to read or wait for.
func (r *Run) Explains(ref kube.Ref) bool {
	cause, found := r.causeOf(ref)
	if found {
		r.task.Warn("An earlier task would create %s, so check mode has no %s to read or wait for.", cause, ref)
	}
	return found
}

func (r *Run) causeOf(ref kube.Ref) (name, bool) {
	for _, n := range r.createdIn(ref.Namespace) {
		itself := ref.Is(n.Group, n.Kind) && (ref.Name == "" || ref.Name == n.Name)
		// Controllers name an object after its source.
		derived := slices.Contains(madeFrom[ref.Kind], n.Kind) && (ref.Name == "" || strings.Contains(ref.Name, n.Name))
		if itself || derived {
			return n, true
		}
	}
	// An operator may fill a new namespace or kind with anything.
	for _, holder := range holdersOf(ref) {
		if r.creates(holder) {
			return holder, true
		}
	}
	return name{}, false
}

// Remaining leaves out the live objects that earlier tasks would have deleted, and warns of that.
func (r *Run) Remaining(resource kube.Resource, objects []*kube.Object) []*kube.Object {
	if len(r.deleted) == 0 {
		return objects
	}
	count := len(objects)
	objects = slices.DeleteFunc(objects, func(object *kube.Object) bool { return r.IsGone(resource.RefOf(object)) })
	if len(objects) < count {
		r.task.Warn("Check mode leaves out each %s that an earlier task would delete.", resource.Kind)
	}
	return objects
}
