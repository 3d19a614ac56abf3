package applyset

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// RefuseOtherSetsMembers returns an error if one of the objects is in another set. Relabelling it would
// let this set prune what the other still lists. It costs one request for each kind and namespace.
func (s *Set) RefuseOtherSetsMembers(ctx context.Context, refs []kube.Ref) error {
	var groups [][]kube.Ref
	index := map[string]int{}
	for _, ref := range refs {
		if ref.Name == "" || !reconcile.IsStored(ref.Resource) {
			continue
		}
		key := nameKey(ref.Ref(ref.Namespace, ""))
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], ref)
	}
	taken, failures := make([][]found, len(groups)), make([]error, len(groups))
	parallel.Each(len(groups), parallel.Requests, func(i int) bool {
		taken[i], failures[i] = s.inOtherSets(ctx, groups[i])
		return failures[i] == nil
	})
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	if all := slices.Concat(taken...); len(all) > 0 {
		return s.refusal(ctx, all)
	}
	return nil
}

// inOtherSets takes objects of one kind and namespace.
func (s *Set) inOtherSets(ctx context.Context, refs []kube.Ref) ([]found, error) {
	collection := refs[0].Ref(refs[0].Namespace, "")
	objects, _, err := s.client.List(ctx, collection, kube.Selector{Labels: []string{MemberLabel, MemberLabel + "!=" + s.id}, MetadataOnly: true})
	if kube.StatusCode(err) == http.StatusForbidden {
		objects, err = s.getEach(ctx, refs)
	}
	// A kind whose CRD has just been deleted is not found, and has no objects.
	if err != nil && kube.StatusCode(err) != http.StatusNotFound {
		return nil, fmt.Errorf("prune_set: cannot tell whether a %s is in another set: %w", collection, err)
	}
	var taken []found
	for _, object := range objects {
		set := object.GetLabels()[MemberLabel]
		if set != "" && set != s.id && slices.ContainsFunc(refs, func(ref kube.Ref) bool { return ref.Name == object.GetName() }) {
			taken = append(taken, found{collection.RefOf(object), object})
		}
	}
	return taken, nil
}

// getEach leaves out what the user may not read. The task may be about to create that namespace or
// to grant that right; if not, it fails on reading the object before its write.
func (s *Set) getEach(ctx context.Context, refs []kube.Ref) ([]*kube.Object, error) {
	var objects []*kube.Object
	for _, ref := range refs {
		object, err := s.client.GetIfExists(ctx, ref)
		if err != nil && kube.StatusCode(err) != http.StatusForbidden {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func (s *Set) refusal(ctx context.Context, taken []found) error {
	const maxNamed = 10
	first := taken[0]
	command := "kubectl label " + strings.TrimSuffix(crdName(first.ref.Resource), ".") + " " + first.ref.Name + " " + MemberLabel + "-"
	if first.ref.Namespace != "" {
		command += " --namespace " + first.ref.Namespace
	}
	var others []string
	for _, item := range taken[1:min(len(taken), maxNamed)] {
		others = append(others, item.ref.String())
	}
	if len(taken) > maxNamed {
		others = append(others, fmt.Sprintf("and %d more", len(taken)-maxNamed))
	}
	also := ""
	if others != nil {
		also = ". Also in another set: " + strings.Join(others, ", ")
	}
	return fmt.Errorf("prune_set: %s is in %s, so nothing was changed. To move it to this set, take it out of the other's input, "+
		"and remove its label before the other runs again: %s%s", first.ref, s.describeSet(ctx, first.object.GetLabels()[MemberLabel]), command, also)
}

// describeSet names a set by its record, if the user may find that. The id alone is only a hash.
func (s *Set) describeSet(ctx context.Context, id string) string {
	for _, namespace := range []string{s.Parent.Namespace, ""} {
		records, _, _ := s.client.List(ctx, kube.Secrets.Ref(namespace, ""), kube.Selector{Labels: []string{idLabel + "=" + id}, MetadataOnly: true})
		if len(records) > 0 {
			return fmt.Sprintf("the set %s of namespace %s", records[0].GetName(), records[0].GetNamespace())
		}
	}
	return "another set, " + id
}
