package reconcile

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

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
	claim, err := r.claimOwnedBy(ctx, ref, live)
	switch {
	case apierrors.IsForbidden(err) && isBuiltIn(ref.Resource):
		return cascading, nil // Kubernetes itself gives claims to no other kind
	case err != nil:
		return removal{}, fmt.Errorf("claims might go with it: %w", err)
	case claim == nil:
		return cascading, nil
	case isStatefulSet:
		return r.planOrphaning(ctx, ref, live)
	}
	return removal{}, fmt.Errorf("%s would be deleted with it; remove that claim's ownerReferences first", claims.RefOf(claim))
}

// planOrphaning keeps a StatefulSet's claims by orphaning all that it owns. Its pods must still go:
// the new set might not select them, or might scale them down and delete their claims.
func (r *Reconciler) planOrphaning(ctx context.Context, ref kube.Ref, live *kube.Object) (removal, error) {
	pods, _, err := r.client.List(ctx, kube.Pods.Ref(ref.Namespace, ""), kube.Selector{MetadataOnly: true})
	pods = slices.DeleteFunc(pods, func(pod *kube.Object) bool { return !metav1.IsControlledBy(pod, live) })
	if err == nil && len(pods) > 0 {
		_, err = Delete(ctx, r.client.DryRun(), kube.Pods.RefOf(pods[0]), pods[0], metav1.DeleteOptions{})
	}
	if err != nil {
		return removal{}, fmt.Errorf("its claims can be kept only if its pods can be listed and deleted: %w", err)
	}
	return removal{metav1.DeletePropagationOrphan, pods}, nil
}

// claimOwnedBy returns a claim that owner owns, directly or through other objects, or nil. It
// passes over a claim that belongs to a Pod, which is an ephemeral volume.
func (r *Reconciler) claimOwnedBy(ctx context.Context, ref kube.Ref, owner *kube.Object) (*kube.Object, error) {
	found, _, err := r.client.List(ctx, claims.Ref(ref.Namespace, ""), kube.Selector{MetadataOnly: true})
	if err != nil {
		return nil, err
	}
	visited := map[types.UID]bool{}
	for _, claim := range found {
		queue := slices.DeleteFunc(claim.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return o.APIVersion == "v1" && o.Kind == "Pod" })
		for ; len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if next.UID == owner.GetUID() {
				return claim, nil
			}
			if visited[next.UID] {
				continue
			}
			visited[next.UID] = true
			owners, err := r.ownersOf(ctx, claim.GetNamespace(), next)
			if err != nil {
				return nil, err
			}
			queue = append(queue, owners...)
		}
	}
	return nil, nil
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
