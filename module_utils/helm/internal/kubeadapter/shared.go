package kubeadapter

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// ErrShared ends the error of RefuseSharedContainers.
var ErrShared = errors.New("to uninstall it all the same, list it with state: absent")

// RefuseSharedContainers fails if a manifest has a Namespace or a CRD with which another release's objects would be deleted.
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
				if c.BelongsToAnother(held) && held.GetDeletionTimestamp() == nil && len(held.GetOwnerReferences()) == 0 {
					return fmt.Errorf("its %s holds %s of release %s; %w", container, collection.Ref.RefOf(held), manifests.ReleaseOf(held), ErrShared)
				}
			}
		}
		if err != nil {
			return fmt.Errorf("its %s may hold other releases' objects (%w); %w", container, err, ErrShared)
		}
	}
	return nil
}
