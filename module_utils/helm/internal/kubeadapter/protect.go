package kubeadapter

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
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

// RefuseProtectedHooks returns the refusal of a hook that would delete its protected predecessor. To spare all other charts the reads,
// it looks only at hooks to which the chart gives the annotation. One that was annotated by hand is refused in its turn.
func (o *Operation) RefuseProtectedHooks(revision *release.Release, skipped bool, events ...release.HookEvent) error {
	c := o.cluster
	for _, hook := range revision.Hooks {
		isDue := slices.ContainsFunc(hook.Events, func(event release.HookEvent) bool { return slices.Contains(events, event) })
		replaces := len(hook.DeletePolicies) == 0 || slices.Contains(hook.DeletePolicies, release.HookBeforeHookCreation)
		if skipped || !isDue || !replaces || !strings.Contains(hook.Manifest, reconcile.ProtectAnnotation) {
			continue
		}
		// The hook meets any other failure in its turn.
		objects, _ := manifests.Parse(hook.Manifest)
		for _, object := range objects {
			ref, err := c.RefOf(c.ctx, object)
			if err != nil {
				continue
			}
			if live, _ := c.Live(ref); live != nil && reconcile.IsProtected(live) && o.heldByAnother(object, live) == "" {
				return fmt.Errorf("the hook %s replaces its object: %w", hook.Path, &reconcile.ProtectedError{Target: ref, Protected: ref})
			}
		}
	}
	return nil
}
