package reconcile

import (
	"context"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
)

// Collection is the objects of one kind, or the error of their list.
type Collection struct {
	Ref     kube.Ref
	Objects []*kube.Object
	Err     error
}

// ReadContents lists the metadata of everything that would go with a namespace or a CRD. An error says that there may be
// more kinds than those returned.
func ReadContents(ctx context.Context, client *kube.Client, container kube.Ref) ([]Collection, error) {
	// That a kind is deprecated is no news for someone who did not name it.
	client = client.WithoutWarnings()
	served, err := client.Discover(ctx)
	if err != nil {
		return nil, err
	}
	refs, err := collectionsIn(container, served)
	collections := make([]Collection, len(refs))
	parallel.Each(len(refs), parallel.Requests, func(i int) bool {
		collections[i] = ListDiscovered(ctx, client, refs[i], kube.Selector{MetadataOnly: true})
		return true
	})
	return collections, err
}

// IsStored tells kinds that the server keeps from those that it only answers with, such as reviews and metrics.
func IsStored(resource kube.Resource) bool {
	return slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "delete")
}

// unservedError says why the server has objects that it lists for nobody.
type unservedError string

func (e unservedError) Error() string { return string(e) }

func collectionsIn(container kube.Ref, served *kube.Discovery) (collections []kube.Ref, err error) {
	if container.IsCRD() {
		i := slices.IndexFunc(served.Resources, func(r kube.Resource) bool { return r.Plural+"."+r.Group == container.Name })
		if i < 0 {
			return nil, unservedError("no version of it is served")
		}
		return []kube.Ref{served.Resources[i].Ref("", "")}, nil
	}
	if len(served.Unavailable) > 0 {
		err = unservedError("the API " + served.Unavailable[0] + " is unavailable")
	}
	seen := sets.New(schema.GroupKind{Kind: "Event"}, schema.GroupKind{Group: "events.k8s.io", Kind: "Event"})
	for _, resource := range served.Resources {
		if kind := (schema.GroupKind{Group: resource.Group, Kind: resource.Kind}); resource.Namespaced && IsStored(resource) && !seen.Has(kind) {
			seen.Insert(kind)
			collections = append(collections, resource.Ref(container.Name, ""))
		}
	}
	return collections, err
}

// ListDiscovered lists a kind that discovery named, and whose CRD may have changed since. If that was
// deleted, there are no objects. If it only dropped the version, they are still there under another.
func ListDiscovered(ctx context.Context, client *kube.Client, ref kube.Ref, selector kube.Selector) Collection {
	objects, _, err := client.List(ctx, ref, selector)
	if kube.StatusCode(err) != http.StatusNotFound {
		return Collection{ref, objects, err}
	}
	client.ForgetKinds()
	served, err := client.Discover(ctx)
	if err != nil {
		return Collection{Ref: ref, Err: err}
	}
	for _, other := range served.Resources {
		if other.Is(ref.Group, ref.Kind) && other.Version != ref.Version {
			moved := other.Ref(ref.Namespace, "")
			if objects, _, err := client.List(ctx, moved, selector); kube.StatusCode(err) != http.StatusNotFound {
				return Collection{moved, objects, err}
			}
		}
	}
	return Collection{Ref: ref}
}

// describeContents says for the plan what would go with a namespace or a CRD. What it cannot list it names, and never fails.
func describeContents(ctx context.Context, client *kube.Client, container kube.Ref) *ansible.Contents {
	described, held := &ansible.Contents{}, sets.New[types.UID]()
	claimNames, releaseNames, unlisted := sets.New[string](), sets.New[string](), sets.New[string]()
	collections, err := ReadContents(ctx, client, container)
	if err != nil {
		unlisted.Insert("some kinds (" + err.Error() + ")")
	}
	for _, collection := range collections {
		if collection.Err != nil {
			unlisted.Insert(whyUnlisted(collection.Ref.Resource, collection.Err))
		}
		for _, object := range collection.Objects {
			// It goes in any case.
			if object.GetDeletionTimestamp() != nil {
				continue
			}
			described.Objects++
			held.Insert(object.GetUID())
			switch ref, labels := collection.Ref, object.GetLabels(); {
			case ref.Is(claims.Group, claims.Kind):
				claimNames.Insert(object.GetNamespace() + "/" + object.GetName())
			case (ref.Is("", "Secret") || ref.Is("", "ConfigMap")) && labels["owner"] == "helm" && !slices.Contains([]string{"superseded", "uninstalled"}, labels["status"]):
				releaseNames.Insert(object.GetNamespace() + "/" + labels["name"])
			}
		}
	}
	// The garbage collector takes the claims that an operator has given to its custom resources.
	if container.IsCRD() && len(held) > 0 {
		owned, err := New(client, Options{}).claimsOwnedBy(ctx, "", held)
		if err != nil {
			unlisted.Insert(whyUnlisted(claims, err))
		}
		for _, claim := range owned {
			claimNames.Insert(claim.GetNamespace() + "/" + claim.GetName())
		}
	}
	described.Claims, described.Releases, described.Unlisted = sets.List(claimNames), sets.List(releaseNames), sets.List(unlisted)
	return described
}

func whyUnlisted(resource kube.Resource, err error) string {
	if apierrors.IsForbidden(err) {
		return resource.Kind + " (forbidden)"
	}
	return resource.Kind + " (" + err.Error() + ")"
}
