package applyset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

func crdName(resource kube.Resource) string { return resource.Plural + "." + resource.Group }

// isStored tells kinds that the server keeps from those that it only answers with, such as reviews and metrics.
func isStored(resource kube.Resource) bool {
	return slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "delete")
}

// collectionsIn returns the collections that go with a namespace or a CRD, or an error if some may be hidden.
func collectionsIn(container kube.Ref, served *kube.Discovery) ([]kube.Ref, error) {
	if container.IsCRD() {
		i := slices.IndexFunc(served.Resources, func(r kube.Resource) bool { return crdName(r) == container.Name })
		if i < 0 {
			return nil, errors.New("no version of it is served")
		}
		return []kube.Ref{served.Resources[i].Ref("", "")}, nil
	}
	if len(served.Unavailable) > 0 {
		return nil, fmt.Errorf("the API %s is unavailable", served.Unavailable[0])
	}
	var collections []kube.Ref
	seen := sets.New("Event", "Event.events.k8s.io")
	for _, resource := range served.Resources {
		if resource.Namespaced && isStored(resource) && !seen.Has(groupKind(resource)) {
			seen.Insert(groupKind(resource))
			collections = append(collections, resource.Ref(container.Name, ""))
		}
	}
	return collections, nil
}

// readContents lists the metadata of everything that would go with a namespace or a CRD.
func (s *Set) readContents(ctx context.Context, container kube.Ref) (contents, error) {
	served, err := s.client.Discover(ctx)
	if err != nil {
		return contents{}, err
	}
	collections, err := collectionsIn(container, served)
	if err != nil {
		return contents{}, err
	}
	lists, failures := make([][]found, len(collections)), make([]error, len(collections))
	parallel.Each(len(collections), parallel.Requests, func(i int) bool {
		lists[i], failures[i] = s.listDiscovered(ctx, collections[i], kube.Selector{MetadataOnly: true})
		return failures[i] == nil
	})
	all := contents{objects: slices.Concat(lists...), kinds: sets.New[schema.GroupKind]()}
	for _, collection := range collections {
		all.kinds.Insert(schema.GroupKind{Group: collection.Group, Kind: collection.Kind})
	}
	return all, cmp.Or(failures...)
}

// listDiscovered lists a kind that discovery named, and whose CRD may have changed since. If that was
// deleted, there are no objects. If it only dropped the version, they are still there under another.
func (s *Set) listDiscovered(ctx context.Context, collection kube.Ref, selector kube.Selector) (items []found, err error) {
	objects, _, err := s.client.List(ctx, collection, selector)
	if kube.StatusCode(err) == http.StatusNotFound {
		s.client.ForgetKinds()
		var served *kube.Discovery
		if served, err = s.client.Discover(ctx); err != nil {
			return nil, err
		}
		for _, other := range served.Resources {
			if !other.Is(collection.Group, collection.Kind) || other.Version == collection.Version {
				continue
			}
			if objects, _, err = s.client.List(ctx, other.Ref(collection.Namespace, ""), selector); kube.StatusCode(err) != http.StatusNotFound {
				collection.Resource = other
				break
			}
			err = nil
		}
	}
	for _, object := range objects {
		items = append(items, found{collection.RefOf(object), object})
	}
	return items, err
}
