// Package applyset records which objects belong together, by Kubernetes' ApplySet convention: each
// member has a label, and a parent Secret lists the kinds and namespaces in which to look for them.
package applyset

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// MemberLabel holds the id of the set that an object is in.
const MemberLabel = "applyset.kubernetes.io/part-of"

const (
	idLabel              = "applyset.kubernetes.io/id"
	toolingAnnotation    = "applyset.kubernetes.io/tooling"
	kindsAnnotation      = "applyset.kubernetes.io/contains-group-kinds"
	namespacesAnnotation = "applyset.kubernetes.io/additional-namespaces"
	tool                 = "kubego/"
)

var endpoints = kube.Resource{Version: "v1", Kind: "Endpoints", Plural: "endpoints", Namespaced: true}

// Set is one named set.
type Set struct {
	// Parent is the Secret that holds the record.
	Parent kube.Ref
	// FieldManager is the name under which the task writes members, if that is not the client's own.
	FieldManager string

	client *kube.Client
	id     string
	// recorded is where members of earlier runs may be.
	recorded scope
	parent   *kube.Object
	operator operator
}

type scope struct{ kinds, namespaces sets.Set[string] }

// Open reads a set's record, which need not exist yet.
func Open(ctx context.Context, client *kube.Client, namespace, name string) (*Set, error) {
	sum := sha256.Sum256([]byte(name + "." + namespace + ".Secret."))
	s := &Set{Parent: kube.Secrets.Ref(namespace, name), client: client, id: "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"}
	var err error
	if s.parent, err = client.GetIfExists(ctx, s.Parent); err != nil {
		return nil, fmt.Errorf("prune_set: cannot read its record, %s: %w", s.Parent, err)
	}
	s.operator = operatorOf(client.Config, s.parent)
	s.recorded, err = s.scopeIn(s.parent)
	return s, err
}

// Exists reports whether an earlier run left a record.
func (s *Set) Exists() bool { return s.parent != nil }

// IsRecord tells the set's record from another Secret that has taken its name.
func (s *Set) IsRecord(secret *kube.Object) bool { return secret.GetLabels()[idLabel] == s.id }

// IsAnyRecord reports whether an object is the record of some set, and so goes when that set does.
func IsAnyRecord(object *kube.Object) bool { return object.GetLabels()[idLabel] != "" }

func (s *Set) scopeIn(parent *kube.Object) (scope, error) {
	if parent == nil {
		return scope{sets.New[string](), sets.New[string]()}, nil
	}
	annotations := parent.GetAnnotations()
	if !s.IsRecord(parent) {
		return scope{}, fmt.Errorf("prune_set: %s exists and is not the record of a set; choose another name", s.Parent)
	}
	if owner := annotations[toolingAnnotation]; !strings.HasPrefix(owner, tool) {
		return scope{}, fmt.Errorf("prune_set: %s is a set that %q manages; choose another name", s.Parent, owner)
	}
	split := func(key string) sets.Set[string] { return sets.New(strings.Split(annotations[key], ",")...).Delete("") }
	return scope{split(kindsAnnotation), split(namespacesAnnotation)}, nil
}

func (s *Set) scopeOf(members []kube.Ref) scope {
	found := scope{sets.New[string](), sets.New[string]()}
	for _, member := range members {
		found.kinds.Insert(groupKind(member.Resource))
		found.namespaces.Insert(member.Namespace).Delete("", s.Parent.Namespace)
	}
	return found
}

func groupKind(resource kube.Resource) string {
	return schema.GroupKind{Group: resource.Group, Kind: resource.Kind}.String()
}

// Label marks a definition as a member.
func (s *Set) Label(object *kube.Object) error {
	if nested.Get[any](object.Object, "metadata", "labels") == nil {
		object.SetLabels(map[string]string{})
	}
	return unstructured.SetNestedField(object.Object, s.id, "metadata", "labels", MemberLabel)
}

// Widen adds the members' kinds and namespaces to the record. It comes before they are written, so
// that an interrupted run leaves no member where the next would not look.
func (s *Set) Widen(ctx context.Context, members []kube.Ref) (reconcile.Outcome, error) {
	next := s.scopeOf(members)
	return s.record(ctx, func(now scope) scope {
		return scope{now.kinds.Union(next.kinds), now.namespaces.Union(next.namespaces)}
	})
}

// Narrow drops from the record what Strays has searched and the members do not use.
func (s *Set) Narrow(ctx context.Context, members []kube.Ref) (reconcile.Outcome, error) {
	next := s.scopeOf(members)
	return s.record(ctx, func(now scope) scope {
		return scope{
			now.kinds.Difference(s.recorded.kinds).Union(next.kinds),
			now.namespaces.Difference(s.recorded.namespaces).Union(next.namespaces),
		}
	})
}

func (s *Set) record(ctx context.Context, change func(scope) scope) (reconcile.Outcome, error) {
	out, err := reconcile.Edit(ctx, s.client, s.Parent, nil, func(live *kube.Object) (*kube.Object, error) {
		now, err := s.scopeIn(live)
		if err != nil {
			return nil, err
		}
		next := change(now)
		if live != nil && next.kinds.Equal(now.kinds) && next.namespaces.Equal(now.namespaces) {
			return live, nil
		}
		parent := &kube.Object{Object: map[string]any{"apiVersion": "v1", "kind": "Secret"}}
		parent.SetName(s.Parent.Name)
		parent.SetLabels(map[string]string{idLabel: s.id})
		parent.SetAnnotations(map[string]string{
			toolingAnnotation:    tool + "v1",
			kindsAnnotation:      strings.Join(sets.List(next.kinds), ","),
			namespacesAnnotation: strings.Join(sets.List(next.namespaces), ","),
		})
		if live == nil {
			return s.client.Create(ctx, s.Parent, parent.Object, kube.WriteOptions{})
		}
		return s.client.Patch(ctx, s.Parent, types.MergePatchType, reconcile.Pin(parent.Object, live), kube.WriteOptions{})
	})
	if err != nil {
		return out, fmt.Errorf("prune_set: cannot write its record, %s: %w", s.Parent, err)
	}
	return out, nil
}
