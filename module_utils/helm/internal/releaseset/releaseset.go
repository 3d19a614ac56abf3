// Package releaseset keeps the record of a prune_set of releases: a Secret that says where to look for its members, and
// what each needs. Whether a release still is a member, only its own label fingerprint.SetLabel says.
package releaseset

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"kubego/module_utils/helm/internal/fingerprint"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Users' clusters hold these. The prefix keeps the record apart from that of a set of objects with the same name.
const (
	namePrefix        = "kubego.releases."
	membersAnnotation = "kubego.core/releases"
)

// Members has each release's needs. All are written as "namespace/name".
type Members map[string][]string

// Set is one named set.
type Set struct {
	// ID is the value of its members' label.
	ID     string
	Record kube.Ref
	// Earlier is what the record held when it was opened.
	Earlier Members

	client *kube.Client
	// known is what it held when it was last read or written.
	known Members
}

// Open reads a set's record, which need not exist yet.
func Open(ctx context.Context, client *kube.Client, namespace, name string) (*Set, error) {
	if faults := validation.IsDNS1123Subdomain(namePrefix + name); len(faults) > 0 {
		return nil, fmt.Errorf("prune_set: %q cannot be part of a Secret's name: %s", name, faults[0])
	}
	s := &Set{ID: fingerprint.SetID(namespace, name), Record: kube.Secrets.Ref(namespace, namePrefix+name), client: client}
	live, err := client.GetIfExists(ctx, s.Record)
	if err == nil {
		s.Earlier, err = membersIn(live)
	}
	if err != nil {
		return nil, fmt.Errorf("prune_set: cannot read its record, %s: %w", s.Record, err)
	}
	s.known = s.Earlier
	return s, nil
}

func membersIn(record *kube.Object) (Members, error) {
	members := Members{}
	if record != nil && (json.Unmarshal([]byte(record.GetAnnotations()[membersAnnotation]), &members) != nil || members == nil) {
		return nil, fmt.Errorf("its annotation %s does not list releases; choose another name for the set", membersAnnotation)
	}
	return members, nil
}

func recordOf(name string, members Members) *kube.Object {
	sorted := Members{}
	for member, needs := range members {
		sorted[member] = append([]string{}, slices.Sorted(slices.Values(needs))...)
	}
	text, _ := json.Marshal(sorted) // it holds only text
	record := &kube.Object{Object: map[string]any{"apiVersion": "v1", "kind": "Secret"}}
	record.SetName(name)
	record.SetAnnotations(map[string]string{membersAnnotation: string(text)})
	return record
}

// Add records members, with their needs of today.
func (s *Set) Add(ctx context.Context, added Members) (reconcile.Outcome, error) {
	return s.edit(ctx, func(members Members) { maps.Copy(members, added) })
}

// Remove forgets members. The record goes with the last.
func (s *Set) Remove(ctx context.Context, removed []string) (reconcile.Outcome, error) {
	return s.edit(ctx, func(members Members) {
		maps.DeleteFunc(members, func(member string, _ []string) bool { return slices.Contains(removed, member) })
	})
}

func (s *Set) edit(ctx context.Context, change func(Members)) (reconcile.Outcome, error) {
	changed := func(members Members) (next Members, differs bool) {
		next = maps.Clone(members)
		change(next)
		return next, !maps.Equal(recordOf("", next).GetAnnotations(), recordOf("", members).GetAnnotations())
	}
	if _, differs := changed(s.known); !differs {
		return reconcile.Outcome{}, nil
	}
	var next Members
	out, err := reconcile.Edit(ctx, s.client, s.Record, nil, func(live *kube.Object) (*kube.Object, error) {
		members, err := membersIn(live)
		if err != nil {
			return nil, err
		}
		var differs bool
		switch next, differs = changed(members); {
		case !differs:
			return live, nil
		case live == nil:
			return s.client.Create(ctx, s.Record, recordOf(s.Record.Name, next).Object, kube.WriteOptions{})
		case len(next) == 0:
			pin := &metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())}
			_, err := reconcile.Delete(ctx, s.client, s.Record, live, metav1.DeleteOptions{Preconditions: pin})
			return nil, err
		}
		return s.client.Patch(ctx, s.Record, types.MergePatchType, reconcile.Pin(recordOf(s.Record.Name, next).Object, live), kube.WriteOptions{})
	})
	if err != nil {
		return out, fmt.Errorf("prune_set: cannot write its record, %s: %w", s.Record, err)
	}
	s.known = next
	return out, nil
}
