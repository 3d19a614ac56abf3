package applyset

import (
	"context"
	"fmt"
	"slices"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// builtIn is what Kubernetes itself puts in every namespace.
var builtIn = []string{"ConfigMap kube-root-ca.crt", "ServiceAccount default"}

// foreignIn names something outside the set that would go with a Namespace or CRD, or says why
// there might be such a thing. It returns "" when there is none.
func (s *Set) foreignIn(ctx context.Context, container kube.Ref) string {
	all, err := s.client.Discover(ctx)
	if err != nil {
		return fmt.Sprintf("its contents are unknown: %v", err)
	}
	var places []kube.Ref
	searched := map[string]bool{"Event": true, "Event.events.k8s.io": true}
	for _, resource := range all.Resources {
		if searched[groupKind(resource)] || !slices.Contains(resource.Verbs, "list") || !slices.Contains(resource.Verbs, "delete") {
			continue
		}
		searched[groupKind(resource)] = true
		if container.Kind == "Namespace" && resource.Namespaced {
			places = append(places, resource.Ref(container.Name, ""))
		} else if container.Kind != "Namespace" && container.Name == resource.Plural+"."+resource.Group {
			places = append(places, resource.Ref("", ""))
		}
	}
	reasons := make([]string, len(places)+1)
	parallel.Each(len(places), parallel.Requests, func(i int) bool {
		objects, _, err := s.client.List(ctx, places[i], kube.Selector{Labels: []string{memberLabel + "!=" + s.id}, MetadataOnly: true})
		if err != nil {
			reasons[i] = fmt.Sprintf("its contents are unknown: %v", err)
		}
		for _, object := range objects {
			// In a namespace, whatever owns an object is there to be judged too.
			owned := container.Kind == "Namespace" && len(object.GetOwnerReferences()) > 0
			if !owned && object.GetDeletionTimestamp() == nil && !slices.Contains(builtIn, object.GetKind()+" "+object.GetName()) {
				reasons[i] = fmt.Sprintf("%s, which is not in the set, would go with it", places[i].RefOf(object))
			}
		}
		return reasons[i] == ""
	})
	return slices.Max(reasons)
}
