package wait

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// controllerKinds are those of which it is known when they replace a pod.
var controllerKinds = map[string]kube.Resource{
	"ReplicaSet":            kube.ReplicaSets,
	"Deployment":            {Group: "apps", Version: "v1", Kind: "Deployment", Plural: "deployments", Namespaced: true},
	"StatefulSet":           {Group: "apps", Version: "v1", Kind: "StatefulSet", Plural: "statefulsets", Namespaced: true},
	"DaemonSet":             {Group: "apps", Version: "v1", Kind: "DaemonSet", Plural: "daemonsets", Namespaced: true},
	"Job":                   {Group: "batch", Version: "v1", Kind: "Job", Plural: "jobs", Namespaced: true},
	"ReplicationController": {Version: "v1", Kind: "ReplicationController", Plural: "replicationcontrollers", Namespaced: true},
}

// knownController returns an object's controller, if that is of one of the controllerKinds.
func knownController(object *kube.Object) *metav1.OwnerReference {
	controller := metav1.GetControllerOfNoCopy(object)
	if controller == nil {
		return nil
	}
	if resource, known := controllerKinds[controller.Kind]; !known || resource.APIVersion() != controller.APIVersion {
		return nil
	}
	return controller
}

// readControllers reads the objects' controllers, and then the controllers of those.
func (w *Waiter) readControllers(ctx context.Context, pods []*kube.Object) (controllers, error) {
	all := controllers{}
	if err := w.addControllers(ctx, all, pods); err != nil {
		return nil, err
	}
	existing := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(owner *kube.Object) bool { return owner == nil })
	return all, w.addControllers(ctx, all, existing)
}

func (w *Waiter) addControllers(ctx context.Context, all controllers, objects []*kube.Object) error {
	refs := map[types.UID]kube.Ref{}
	for _, object := range objects {
		if controller := knownController(object); controller != nil {
			refs[controller.UID] = controllerKinds[controller.Kind].Ref(object.GetNamespace(), controller.Name)
		}
	}
	uids := slices.Collect(maps.Keys(refs))
	found, failures := make([]*kube.Object, len(uids)), make([]error, len(uids))
	parallel.Each(len(uids), parallel.Requests, func(i int) bool {
		found[i], failures[i] = w.Client.GetIfExists(ctx, refs[uids[i]])
		return true
	})
	for i, uid := range uids {
		switch {
		case kube.StatusCode(failures[i]) == http.StatusForbidden:
			failures[i] = nil
		case found[i] != nil && found[i].GetUID() == uid:
			all[uid] = found[i]
		default:
			all[uid] = nil
		}
	}
	return cmp.Or(failures...)
}
