package k8s

import (
	"net/http"
	"slices"
	"strings"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// predict answers for a document whose dry run failed only because an earlier document, being a dry
// run too, left no namespace, CRD or service account behind.
func (b *batch) predict(object *kube.Object, own *crd, refused attempt) attempt {
	var ref kube.Ref
	switch {
	case isUnknownKind(refused.err) && own != nil:
		resource := own.Resource
		resource.Version = object.GroupVersionKind().Version
		ref = b.refFor(resource, object)
	case len(refused.outcomes) == 1 && refused.outcomes[0].Before == nil && b.lacksOnlyEarlierObject(refused.err):
		ref = refused.outcomes[0].Ref
	default:
		return refused
	}
	after, method := object.DeepCopy(), "create"
	after.SetKind(ref.Kind)
	after.SetNamespace(ref.Namespace)
	if b.options.Apply {
		method = "apply"
	}
	return attempt{outcomes: []reconcile.Outcome{{Ref: ref, Method: method, After: after, Changed: true}}}
}

func (b *batch) lacksOnlyEarlierObject(err error) bool {
	if code := kube.StatusCode(err); code != http.StatusNotFound && code != http.StatusForbidden {
		return false
	}
	message := strings.ToLower(err.Error())
	return slices.ContainsFunc(b.created, func(ref kube.Ref) bool {
		kind := strings.ToLower(ref.Kind)
		return strings.Contains(message, kind) &&
			(strings.Contains(message, `"`+ref.Name+`" not found`) || strings.Contains(message, "no "+kind+" with name "+ref.Name+" "))
	})
}
