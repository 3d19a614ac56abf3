package applyset

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

func crdName(resource kube.Resource) string { return resource.Plural + "." + resource.Group }

// readContents returns everything that would go with a namespace or a CRD, or an error if some may be hidden.
func (s *Set) readContents(ctx context.Context, container kube.Ref) (contents, error) {
	collections, err := reconcile.ReadContents(ctx, s.client, container)
	all := contents{kinds: sets.New[schema.GroupKind]()}
	for _, collection := range collections {
		all.objects = append(all.objects, foundIn(collection)...)
		all.kinds.Insert(schema.GroupKind{Group: collection.Ref.Group, Kind: collection.Ref.Kind})
		err = cmp.Or(err, collection.Err)
	}
	return all, err
}

func foundIn(collection reconcile.Collection) (items []found) {
	for _, object := range collection.Objects {
		items = append(items, found{collection.Ref.RefOf(object), object})
	}
	return items
}
