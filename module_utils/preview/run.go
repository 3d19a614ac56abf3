// Package preview lets the tasks of a --check run build on each other. A dry run leaves nothing behind,
// so each task notes the names of what it would have created or deleted, and later tasks correct the
// cluster's answers by those notes.
//
// Outside a --check run, and in a task with check_mode: false, nothing is noted and nothing is known.
package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Run is what the earlier tasks of a run would have done to one cluster. The task's own notes do not
// change it, so it is safe for concurrent use.
type Run struct {
	task    *ansible.Task
	client  *kube.Client
	cluster string
	created map[name]note
	// deleted keeps a name that is created again, because the live object is still not the one meant.
	deleted map[name]bool
}

// Open reads the notes about the client's cluster. It sends no request.
func Open(task *ansible.Task, client *kube.Client) *Run {
	r := &Run{task: task, client: client}
	if !task.InPreview() || !task.CheckMode {
		return r
	}
	r.cluster, r.created, r.deleted = clusterAt(client.Config.Host), map[name]note{}, map[name]bool{}
	earlier, _ := task.Notes("names")
	slices.SortFunc(earlier, func(a, b ansible.Note) int { return slices.Compare(a.Path, b.Path) })
	for _, line := range earlier {
		var n note
		if json.Unmarshal(line.Public, &n) == nil && n.Cluster == r.cluster {
			r.replay(n)
		}
	}
	return r
}

func (r *Run) replay(n note) {
	if !n.Deleted {
		r.created[n.name] = n
		return
	}
	r.deleted[n.name] = true
	delete(r.created, n.name)
	if n.Kind == kube.Namespaces.Kind || n.Kind == kube.CRDs.Kind {
		maps.DeleteFunc(r.created, func(_ name, held note) bool {
			return n.name == namespaceName(held.Namespace) || n.name == crdName(held.Group, held.Plural)
		})
	}
}

// IsEmpty reports that the cluster's own answers stand.
func (r *Run) IsEmpty() bool { return len(r.created)+len(r.deleted) == 0 }

func (r *Run) creates(n name) bool {
	_, found := r.created[n]
	return found
}

// Creates reports whether an earlier task would have created the object, and none deleted it since.
func (r *Run) Creates(ref kube.Ref) bool {
	// Kubernetes puts these in every namespace.
	automatic := ref.Is("", "ServiceAccount") && ref.Name == "default" || ref.Is("", "ConfigMap") && ref.Name == "kube-root-ca.crt"
	return r.creates(nameOf(ref)) || automatic && r.creates(namespaceName(ref.Namespace))
}

// Deletes reports whether an earlier task would have deleted the live object, or its namespace or CRD.
// Another may have created a successor.
func (r *Run) Deletes(ref kube.Ref) bool {
	return r.deleted[nameOf(ref)] || r.deleted[namespaceName(ref.Namespace)] || r.deleted[crdName(ref.Group, ref.Plural)]
}

// IsGone reports whether the object would have been deleted, and not created again.
func (r *Run) IsGone(ref kube.Ref) bool { return r.Deletes(ref) && !r.Creates(ref) }

// IsPending reports whether the object would exist only by an earlier task's doing. It asks the
// cluster, since a task with check_mode: false may have created the object after all.
func (r *Run) IsPending(ctx context.Context, ref kube.Ref) bool {
	if !r.Creates(ref) {
		return false
	}
	if r.Deletes(ref) {
		return true
	}
	live, err := r.client.GetIfExists(ctx, ref)
	return live == nil && err == nil
}

// CreatedIn returns the objects of a collection that earlier tasks would have created. No namespace means all.
func (r *Run) CreatedIn(collection kube.Ref) (refs []kube.Ref) {
	for _, n := range r.createdIn(collection.Namespace) {
		if collection.Is(n.Group, n.Kind) {
			refs = append(refs, collection.Ref(n.Namespace, n.Name))
		}
	}
	return refs
}

func (r *Run) createdIn(namespace string) []name {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(r.created)), func(n name) bool { return namespace != "" && n.Namespace != namespace })
	slices.SortFunc(names, func(a, b name) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return names
}

// Kinds returns what the CRDs of earlier tasks would serve.
func (r *Run) Kinds() (kinds []kube.Resource) {
	for _, n := range r.created {
		kinds = append(kinds, n.Serves...)
	}
	return kinds
}

// Find is kube.Client.Find, and also knows the kinds that earlier tasks would have added.
func (r *Run) Find(ctx context.Context, apiVersion, kind string) (kube.Resource, error) {
	resource, err := r.client.Find(ctx, apiVersion, kind)
	if kube.IsUnknownKind(err) {
		candidates := slices.DeleteFunc(r.Kinds(), func(k kube.Resource) bool { return k.APIVersion() != apiVersion && k.Version != apiVersion })
		if coming, found := kube.Named(candidates, kind); found {
			return coming, nil
		}
	}
	return resource, err
}
