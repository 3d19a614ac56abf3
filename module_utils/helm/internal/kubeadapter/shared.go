package kubeadapter

import (
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/applyset"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// ErrShared ends the error of RefuseSharedContainers.
var ErrShared = errors.New("to uninstall it all the same, list it with state: absent")

// RefuseSharedContainers fails if a manifest has a Namespace or a CRD with which someone else's objects would be deleted.
// It also fails if it may not look.
func (c *Cluster) RefuseSharedContainers(manifest string) error {
	objects, _ := manifests.Parse(manifest) // the uninstall meets the error
	for _, object := range objects {
		if kind := manifests.GroupKind(object); kind != "Namespace" && kind != manifests.CRDKind || manifests.IsKept(object) {
			continue
		}
		container, err := c.RefOf(c.ctx, object)
		if err != nil {
			return err
		}
		live, err := c.Live(container)
		if err != nil {
			return err
		} else if live == nil || c.BelongsToAnother(live) {
			continue
		}
		collections, err := reconcile.ReadContents(kube.WithoutWebhookWait(c.ctx), c.Client, container)
		for _, collection := range collections {
			if !apierrors.IsMethodNotSupported(collection.Err) {
				err = errors.Join(err, collection.Err)
			}
			for _, held := range collection.Objects {
				ref := collection.Ref.RefOf(held)
				if whose := c.foreignOwner(ref, held); whose != "" {
					return fmt.Errorf("its %s holds %s of %s; %w", container, ref, whose, ErrShared)
				}
			}
		}
		if err != nil {
			return fmt.Errorf("its %s may hold others' objects (%w); %w", container, err, ErrShared)
		}
	}
	return nil
}

// foreignOwner says whose an object in a container is, or "" if it may go with the release.
func (c *Cluster) foreignOwner(ref kube.Ref, held *kube.Object) string {
	labels := held.GetLabels()
	recorded, status := held.GetNamespace()+"/"+labels["name"], release.Status(labels["status"])
	switch {
	case held.GetDeletionTimestamp() != nil, len(held.GetOwnerReferences()) > 0:
		return ""
	case c.BelongsToAnother(held):
		return "release " + manifests.ReleaseOf(held)
	case manifests.ReleaseOf(held) != "":
		return ""
	// A release whose objects are all elsewhere has only its records here.
	case labels["owner"] == "helm" && recorded != c.Namespace+"/"+c.Name && status != release.StatusSuperseded && status != release.StatusUninstalled:
		return "release " + recorded
	case labels[applyset.MemberLabel] != "":
		return "a prune_set"
	case labels["owner"] == "helm" && ref.Group == "", held.GetAnnotations()[release.HookAnnotation] != "", applyset.ComesWithNamespace(ref):
		return ""
	// Controllers make these with no owner, and they hold nothing that outlasts the pods.
	case ref.Is("", "Endpoints"), ref.Is("coordination.k8s.io", "Lease"):
		return ""
	}
	return "no release"
}
