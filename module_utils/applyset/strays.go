package applyset

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	// Spared says why it must not be deleted, and is empty if it may be.
	Spared string
}

// Strays finds the members that are not among the listed ones, with Namespaces and CRDs last.
func (s *Set) Strays(ctx context.Context, listed []reconcile.Outcome) ([]Stray, error) {
	if s.parent == nil {
		return nil, nil
	}
	labelled, err := s.readLabelled(ctx)
	if err != nil {
		return nil, err
	}
	plan := s.plan(listed, labelled)
	for i, container := range plan.containers {
		if container.Spared != "" || container.Object.GetDeletionTimestamp() != nil {
			continue
		}
		if held, err := s.readContents(ctx, container.Ref); err != nil {
			plan.containers[i].Spared = fmt.Sprintf("its contents are unknown: %v", err)
		} else if survivor := held.firstSurvivor(s.id, plan.deleted); survivor != nil {
			plan.containers[i].Spared = survivor.describe(s.id) + " would go with it"
		}
	}
	return append(plan.objects, plan.containers...), nil
}

// Members is Strays for a run that deletes the whole set. The record goes too, and so does not keep its namespace.
func (s *Set) Members(ctx context.Context) ([]Stray, error) {
	return s.Strays(ctx, []reconcile.Outcome{{Ref: s.Parent, Method: reconcile.MethodDelete, Before: s.parent}})
}

func (f found) describe(setID string) string {
	if mark := keepMark(f.object); mark != "" {
		return f.ref.String() + ", which is marked " + mark + ","
	}
	if f.object.GetLabels()[MemberLabel] == setID {
		return f.ref.String() + ", which is kept,"
	}
	return f.ref.String() + ", which is not in the set,"
}

// plan is the strays, before the contents of namespaces and CRDs have been looked at.
type plan struct {
	// containers are the namespaces and CRDs, and objects the rest.
	objects, containers []Stray
	// deleted has the objects that the run deletes, listed ones too.
	deleted sets.Set[types.UID]
}

func (s *Set) plan(listed []reconcile.Outcome, labelled []found) plan {
	p := plan{deleted: sets.New[types.UID]()}
	m := membership{
		labelled: sets.New(s.parent.GetUID()), unlisted: sets.New[types.UID](),
		managers: []string{kube.FieldManager, s.FieldManager}, operator: s.operator,
	}
	names, inUse := sets.New[string](), sets.New[string]()
	for _, outcome := range listed {
		ref := outcome.Ref
		names.Insert(nameKey(ref))
		// A Service's labels are copied to its Endpoints, which have no owner to tell them by.
		if ref.Is("", "Service") {
			names.Insert(nameKey(endpoints.Ref(ref.Namespace, ref.Name)))
		}
		if outcome.Before != nil {
			m.labelled.Insert(outcome.Before.GetUID())
		}
		if outcome.After != nil {
			m.labelled.Insert(outcome.After.GetUID())
			inUse.Insert(namespaceKey(ref.Namespace), nameKey(kube.CRDs.Ref("", crdName(ref.Resource))))
		} else if outcome.Before != nil {
			p.deleted.Insert(outcome.Before.GetUID())
		}
	}
	if !p.deleted.Has(s.parent.GetUID()) {
		inUse.Insert(namespaceKey(s.Parent.Namespace))
	}
	var unlisted []found
	for _, item := range labelled {
		// Two API groups may serve one object, so the UID counts as well as the name.
		uid := item.object.GetUID()
		if !m.labelled.Has(uid) && !names.Has(nameKey(item.ref)) {
			unlisted = append(unlisted, item)
			m.unlisted.Insert(uid)
		}
		m.labelled.Insert(uid)
	}
	needed := m.ownersOfMarked(unlisted)
	for _, item := range unlisted {
		action, reason := m.decide(item.object)
		if dependent, isOwner := needed[item.object.GetUID()]; isOwner && action == prune {
			action, reason = keep, dependent.describe(s.id)+" would go with it"
		}
		stray := Stray{Ref: item.ref, Object: item.object, Spared: reason}
		switch {
		case action == ignore:
		case item.ref.IsNamespace() || item.ref.IsCRD():
			if inUse.Has(nameKey(item.ref)) {
				stray.Spared = "the set still has objects in it"
			}
			p.containers = append(p.containers, stray)
		default:
			if action == prune {
				p.deleted.Insert(item.object.GetUID())
			}
			p.objects = append(p.objects, stray)
		}
	}
	return p
}

// nameKey is the same for every version of an object, and for a namespace and its Project.
func nameKey(ref kube.Ref) string {
	if ref.IsNamespace() {
		return namespaceKey(ref.Name)
	}
	return ref.Group + " " + ref.String()
}

func namespaceKey(name string) string { return "namespace " + name }

// readLabelled lists the objects with the set's label, in the kinds and namespaces of the record.
func (s *Set) readLabelled(ctx context.Context) ([]found, error) {
	all, err := s.client.Discover(ctx)
	if err != nil {
		return nil, fmt.Errorf("prune_set: %w", err)
	}
	var labelled []found
	for _, name := range sets.List(s.recorded.kinds) {
		kind := schema.ParseGroupKind(name)
		i := slices.IndexFunc(all.Resources, func(r kube.Resource) bool { return r.Is(kind.Group, kind.Kind) })
		if i < 0 && slices.ContainsFunc(all.Unavailable, func(version string) bool { return strings.HasPrefix(version, kind.Group+"/") }) {
			return nil, fmt.Errorf("prune_set: cannot look for members of kind %s, because its API is unavailable", name)
		}
		// The members of a kind that is no longer served went with their CRD.
		if i < 0 || !reconcile.IsStored(all.Resources[i]) {
			continue
		}
		resource, namespaces := all.Resources[i], []string{s.Parent.Namespace}
		if resource.Namespaced {
			namespaces = append(namespaces, sets.List(s.recorded.namespaces)...)
		}
		for _, namespace := range namespaces {
			members := reconcile.ListDiscovered(ctx, s.client, resource.Ref(namespace, ""), kube.Selector{Labels: []string{MemberLabel + "=" + s.id}})
			if members.Err != nil {
				return nil, fmt.Errorf("prune_set: cannot list %s: %w", resource.Ref(namespace, ""), members.Err)
			}
			labelled = append(labelled, foundIn(members)...)
		}
	}
	return labelled, nil
}
