package preview

import (
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"kubego/internal/nested"
)

// immutableFields are those that cannot change in place. The server cannot see that of an object whose earlier version it lacks.
var immutableFields = map[resource]string{
	deployments:                              "spec.selector",
	{"apps", "daemonsets"}:                   "spec.selector",
	replicaSets:                              "spec.selector",
	statefulSets:                             "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy",
	jobs:                                     "spec.selector spec.template spec.completionMode",
	services:                                 "spec.clusterIP",
	{"", "persistentvolumeclaims"}:           "spec.accessModes spec.volumeMode",
	{rbac, "rolebindings"}:                   "roleRef",
	{rbac, "clusterrolebindings"}:            "roleRef",
	{"scheduling.k8s.io", "priorityclasses"}: "value",
	{"networking.k8s.io", "ingressclasses"}:  "spec.controller",
	{"storage.k8s.io", "storageclasses"}:     "provisioner parameters reclaimPolicy volumeBindingMode",
	secrets:                                  "type",
	crds:                                     "spec.scope",
}

func checkImmutable(kind resource, before, after *object) error {
	paths := strings.Fields(immutableFields[kind])
	switch was, is := nested.Map(before.Object, "spec"), nested.Map(after.Object, "spec"); {
	case (kind == secrets || kind == configMaps) && before.Object["immutable"] == true:
		paths = append(paths, "immutable", "data", "binaryData")
	case was["type"] == "ExternalName", is["type"] == "ExternalName", was["suspend"] == true:
		return nil // such a Service has no address, and a Job may change until it starts
	}
	var refused field.ErrorList
	for _, path := range paths {
		if steps := strings.Split(path, "."); !reflect.DeepEqual(nested.Get[any](before.Object, steps...), nested.Get[any](after.Object, steps...)) {
			refused = append(refused, field.Forbidden(field.NewPath(path), "field is immutable"))
		}
	}
	if refused == nil {
		return nil
	}
	return apierrors.NewInvalid(after.GroupVersionKind().GroupKind(), after.GetName(), refused)
}
