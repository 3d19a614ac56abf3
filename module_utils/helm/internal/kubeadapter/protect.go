package kubeadapter

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/reconcile"
)

// RefuseProtected returns the refusal that uninstalling a manifest would meet half way, after its hooks.
// Any other failure is left for the uninstall, which uses the same reads.
func (o *Operation) RefuseProtected(manifest string) error {
	c := o.cluster
	resources, _ := o.Build(strings.NewReader(manifest), false)
	deleted := resources.Filter(func(info *resource.Info) bool { return !manifests.IsKept(objectOf(info)) })
	c.ReadAll(refsOf(deleted))
	for _, info := range deleted {
		live, _ := c.Live(refOf(info))
		if live == nil || o.heldByAnother(objectOf(info), live) != "" {
			continue
		}
		if err := reconcile.CheckDeletable(c.ctx, c.Client, refOf(info), live, metav1.DeleteOptions{}); reconcile.IsProtectedError(err) {
			return err
		}
	}
	return nil
}
