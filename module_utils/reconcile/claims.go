package reconcile

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

var claims = kube.Resource{Version: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Namespaced: true}

// removal is how to delete an object that is to be created again, so that no claim goes with it.
type removal struct {
	propagation metav1.DeletionPropagation
	// pods are left behind by an orphaning delete, and are then deleted singly.
	pods []*kube.Object
}

// planRemoval returns an error, worded as a reason, if claims could not be saved.
func (r *Reconciler) planRemoval(ctx context.Context, ref kube.Ref, live *kube.Object) (removal, error) {
	cascading := removal{propagation: metav1.DeletePropagationBackground}
	isStatefulSet := ref.Is("apps", "StatefulSet")
	if isStatefulSet && nested.Get[string](live.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" {
		return r.planOrphaning(ctx, ref, live)
	}
	owned, err := r.claimsOwnedBy(ctx, ref.Namespace, sets.New(live.GetUID()))
	switch {
	case apierrors.IsForbidden(err) && isBuiltIn(ref.Resource):
		return cascading, nil // Kubernetes itself gives claims to no other kind
	case err != nil:
		return removal{}, fmt.Errorf("claims might go with it: %w", err)
	case len(owned) == 0:
		return cascading, nil
	case isStatefulSet:
		return r.planOrphaning(ctx, ref, live)
	}
	return removal{}, fmt.Errorf("%s would be deleted with it; remove that claim's ownerReferences first", claims.RefOf(owned[0]))
}

// planOrphaning keeps a StatefulSet's claims by orphaning all that it owns. Its pods must still go:
// the new set might not select them, or might scale them down and delete their claims.
func (r *Reconciler) planOrphaning(ctx context.Context, ref kube.Ref, live *kube.Object) (removal, error) {
	pods, _, err := r.client.List(ctx, kube.Pods.Ref(ref.Namespace, ""), kube.Selector{MetadataOnly: true})
	pods = slices.DeleteFunc(pods, func(pod *kube.Object) bool { return !metav1.IsControlledBy(pod, live) })
	if i := slices.IndexFunc(pods, staysProtected); i >= 0 {
		return removal{}, &ProtectedError{ref, kube.Pods.RefOf(pods[i])}
	}
	if err == nil && len(pods) > 0 {
		_, err = Delete(ctx, r.client.DryRun(), kube.Pods.RefOf(pods[0]), pods[0], metav1.DeleteOptions{})
	}
	if err != nil {
		return removal{}, fmt.Errorf("its claims can be kept only if its pods can be listed and deleted: %w", err)
	}
	return removal{metav1.DeletePropagationOrphan, pods}, nil
}

// claimsOwnedBy returns the claims that any of the owners has, directly or through other objects. It
// passes over a claim that belongs to a Pod, which is an ephemeral volume.
func (r *Reconciler) claimsOwnedBy(ctx context.Context, namespace string, owners sets.Set[types.UID]) ([]*kube.Object, error) {
	found, _, err := r.client.List(ctx, claims.Ref(namespace, ""), kube.Selector{MetadataOnly: true})
	if err != nil {
		return nil, err
	}
	return r.ownedAmong(ctx, found, owners)
}

// ownedAmong is claimsOwnedBy for claims that were listed already.
func (r *Reconciler) ownedAmong(ctx context.Context, found []*kube.Object, owners sets.Set[types.UID]) (owned []*kube.Object, err error) {
	read := map[types.UID][]metav1.OwnerReference{}
	for _, claim := range found {
		queue := slices.DeleteFunc(claim.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return o.APIVersion == "v1" && o.Kind == "Pod" })
		for visited := sets.New[types.UID](); len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if owners.Has(next.UID) {
				owned = append(owned, claim)
				break
			}
			if visited.Has(next.UID) {
				continue
			}
			visited.Insert(next.UID)
			if _, known := read[next.UID]; !known {
				if read[next.UID], err = r.ownersOf(ctx, claim.GetNamespace(), next); err != nil {
					return owned, err
				}
			}
			queue = append(queue, read[next.UID]...)
		}
	}
	return owned, nil
}

func (r *Reconciler) ownersOf(ctx context.Context, namespace string, reference metav1.OwnerReference) ([]metav1.OwnerReference, error) {
	resource, err := r.client.Find(ctx, reference.APIVersion, reference.Kind)
	if kube.IsUnknownKind(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	object, err := r.client.GetIfExists(ctx, resource.Ref(namespace, reference.Name))
	if object == nil {
		return nil, err
	}
	return object.GetOwnerReferences(), nil
}
