package applyset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Stray is a member that the current run does not list.
type Stray struct {
	Ref    kube.Ref
	Object *kube.Object
	// Spared says why this Namespace or CRD must stay: more than strays would go with it.
	Spared string
}

// Strays finds the members that are not among the listed ones, with Namespaces and CRDs last.
func (s *Set) Strays(ctx context.Context, listed []reconcile.Outcome) ([]Stray, error) {
	if s.parent == nil {
		return nil, nil
	}
	// Two API groups may serve one object, so the UID counts as well as the name.
	uids, names := sets.New[types.UID](), sets.New[string]()
	needed := sets.New("Namespace " + s.Parent.Namespace)
	for _, outcome := range listed {
		ref := outcome.Ref
		names.Insert(ref.Group + " " + ref.String())
		if outcome.After != nil {
			needed.Insert("Namespace "+ref.Namespace, "CustomResourceDefinition "+ref.Plural+"."+ref.Group)
		}
		if outcome.Before != nil {
			uids.Insert(outcome.Before.GetUID())
		}
		// A Service's labels are copied to its Endpoints, which have no owner to tell them by.
		if ref.Is("", "Service") {
			ref.Kind = "Endpoints"
			names.Insert(" " + ref.String())
		}
	}
	members, err := s.members(ctx)
	var strays, containers []Stray
	for _, member := range members {
		ref := member.Ref
		if uids.Has(member.Object.GetUID()) || names.Has(ref.Group+" "+ref.String()) || metav1.GetControllerOfNoCopy(member.Object) != nil {
			continue
		}
		if ref.Is("", "Namespace") || ref.Is("apiextensions.k8s.io", "CustomResourceDefinition") {
			if needed.Has(ref.String()) {
				member.Spared = "the set still has objects in it"
			} else if member.Object.GetDeletionTimestamp() == nil {
				member.Spared = s.foreignIn(ctx, ref)
			}
			containers = append(containers, member)
		} else {
			strays = append(strays, member)
		}
	}
	return append(strays, containers...), err
}

func (s *Set) members(ctx context.Context) ([]Stray, error) {
	all, err := s.client.Discover(ctx)
	if err != nil {
		return nil, fmt.Errorf("prune_set: %w", err)
	}
	var members []Stray
	for _, name := range sets.List(s.recorded.kinds) {
		kind := schema.ParseGroupKind(name)
		i := slices.IndexFunc(all.Resources, func(r kube.Resource) bool { return r.Is(kind.Group, kind.Kind) })
		if i < 0 {
			if slices.ContainsFunc(all.Unavailable, func(version string) bool { return strings.HasPrefix(version, kind.Group+"/") }) {
				return nil, fmt.Errorf("prune_set: cannot look for members of kind %s, because its API is unavailable", name)
			}
			continue // they went with their CRD
		}
		resource, namespaces := all.Resources[i], []string{s.Parent.Namespace}
		if resource.Namespaced {
			namespaces = append(namespaces, sets.List(s.recorded.namespaces)...)
		}
		for _, namespace := range namespaces {
			objects, _, err := s.client.List(ctx, resource.Ref(namespace, ""), kube.Selector{Labels: []string{memberLabel + "=" + s.id}})
			if err != nil {
				return nil, fmt.Errorf("prune_set: cannot list %s: %w", resource.Ref(namespace, ""), err)
			}
			for _, object := range objects {
				members = append(members, Stray{Ref: resource.RefOf(object), Object: object})
			}
		}
	}
	return members, nil
}
