package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"kubego/internal/nested"
	"kubego/module_utils/kube"
)

// ProtectAnnotation marks an object that no module may delete.
const ProtectAnnotation = "kubego.core/protect"

// IsProtected reports whether an object has ProtectAnnotation. A value that is not clearly false counts as true.
func IsProtected(object interface{ GetAnnotations() map[string]string }) bool {
	value := strings.ToLower(strings.TrimSpace(object.GetAnnotations()[ProtectAnnotation]))
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, value)
}

// ProtectedError refuses to delete Target. Protected is that object, or one that would go with it.
type ProtectedError struct{ Target, Protected kube.Ref }

func (e *ProtectedError) Error() string {
	if e.Target.String() == e.Protected.String() {
		return fmt.Sprintf("%s is protected; to delete it, first remove its annotation %s", e.Target, ProtectAnnotation)
	}
	return fmt.Sprintf("%s is protected, and would go with %s; to delete both, first remove its annotation %s", e.Protected, e.Target, ProtectAnnotation)
}

// IsProtectedError reports whether an error is, or wraps, a ProtectedError.
func IsProtectedError(err error) bool {
	_, refused := errors.AsType[*ProtectedError](err)
	return refused
}

// CheckDeletable returns a ProtectedError if deleting live would destroy a protected object: itself, one in a namespace or of a
// CRD, or a claim that it owns. Delete calls it, so only a task of several writes need call it, before the first.
func CheckDeletable(ctx context.Context, client *kube.Client, ref kube.Ref, live *kube.Object, options metav1.DeleteOptions) error {
	switch policy := options.PropagationPolicy; {
	case live.GetDeletionTimestamp() != nil && options.GracePeriodSeconds == nil && policy == nil:
		return nil // it goes in any case, and no sooner
	case IsProtected(live):
		return &ProtectedError{ref, ref}
	case ref.IsNamespace() || ref.IsCRD():
		return checkContents(ctx, client, ref)
	case mayOwnClaims(ref, live) && (policy == nil || *policy != metav1.DeletePropagationOrphan):
		return checkOwnedClaims(ctx, client, ref, sets.New(live.GetUID()))
	}
	return nil
}

// mayOwnClaims spares the other built-in kinds a request: Kubernetes gives them none but ephemeral volumes.
func mayOwnClaims(ref kube.Ref, live *kube.Object) bool {
	return !isBuiltIn(ref.Resource) || ref.Is("apps", "StatefulSet") &&
		nested.Get[string](live.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
}

// checkContents fails if a list fails, unless another run would fare no better. Then it warns, or the container could never be deleted.
func checkContents(ctx context.Context, client *kube.Client, container kube.Ref) error {
	// A CRD's conversion webhook is often deleted just before it.
	collections, err := ReadContents(kube.WithoutWebhookWait(ctx), client, container)
	var unlisted []string
	if _, partial := errors.AsType[unservedError](err); partial {
		unlisted = append(unlisted, "some kinds ("+err.Error()+")")
	} else if err != nil {
		return cannotCheck(container, err)
	}
	held := sets.New[types.UID]()
	for _, collection := range collections {
		if err := collection.Err; apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) || kube.IsConversionFailure(err) {
			unlisted = append(unlisted, whyUnlisted(collection.Ref.Resource, err))
		} else if err != nil {
			return cannotCheck(container, fmt.Errorf("cannot list %s: %w", collection.Ref, err))
		}
		for _, object := range collection.Objects {
			if staysProtected(object) && !isRevision(collection.Ref, object) {
				return &ProtectedError{container, collection.Ref.RefOf(object)}
			}
			held.Insert(object.GetUID())
		}
	}
	if unlisted != nil {
		client.Warn("%s: these could not be searched for the annotation %s, and go with it regardless: %s.", container, ProtectAnnotation, nameFields(unlisted))
	}
	if container.IsCRD() && len(held) > 0 {
		return checkOwnedClaims(ctx, client, container, held)
	}
	return nil
}

func staysProtected(object *kube.Object) bool {
	return IsProtected(object) && object.GetDeletionTimestamp() == nil
}

// isRevision reports an object that has a copy of its workload's annotations, and keeps those that the workload has dropped.
func isRevision(ref kube.Ref, object *kube.Object) bool {
	return (ref.Is("apps", "ReplicaSet") || ref.Is("apps", "ControllerRevision")) && metav1.GetControllerOf(object) != nil
}

// checkOwnedClaims passes for a user who may not look, as most who manage a custom resource may not.
func checkOwnedClaims(ctx context.Context, client *kube.Client, target kube.Ref, owners sets.Set[types.UID]) error {
	found, _, err := client.List(ctx, claims.Ref(target.Namespace, ""), kube.Selector{MetadataOnly: true})
	if err == nil {
		found, err = New(client, Options{}).ownedAmong(ctx, slices.DeleteFunc(found, func(claim *kube.Object) bool { return !staysProtected(claim) }), owners)
		if len(found) > 0 {
			return &ProtectedError{target, claims.RefOf(found[0])}
		}
	}
	if err == nil || apierrors.IsForbidden(err) {
		return nil
	}
	return cannotCheck(target, err)
}

func cannotCheck(target kube.Ref, err error) error {
	return fmt.Errorf("%s was not deleted, because a protected object might go with it: %w", target, err)
}
