package kubeadapter

import (
	"errors"

	helmkube "helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/applyset"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

// Delete deletes a hook's objects, or in an uninstall the release's. It does not wait.
func (o *Operation) Delete(resources helmkube.ResourceList) (*helmkube.Result, []error) {
	o.cluster.ReadAll(refsOf(resources))
	if o.deleteFailure = o.inOrder(resources, o.deleteIfOwn); o.deleteFailure != nil {
		return nil, []error{o.deleteFailure}
	}
	return &helmkube.Result{Deleted: resources}, nil
}

// deleteDropped deletes what an upgrade or rollback has no more use for. As in Helm, an object that cannot be deleted does not fail it.
func (o *Operation) deleteDropped(dropped helmkube.ResourceList) error {
	c := o.cluster
	return o.inOrder(dropped, func(info *resource.Info) (reconcile.Outcome, error) {
		ref := refOf(info)
		live, _ := c.Live(ref) // deleteIfOwn meets the error again
		switch {
		case c.spares(ref), live != nil && manifests.IsKept(live):
			return reconcile.Outcome{}, nil
		case live != nil && o.options.Kind == Rollback && manifests.ReleaseOf(live) == "":
			// The revision may have failed before it wrote the object, which is then someone else's.
			c.Task.Warn("%s no longer belongs to release %s/%s, so the rollback does not delete it.", ref, c.Namespace, c.Name)
			return reconcile.Outcome{}, nil
		}
		outcome, err := o.deleteIfOwn(info)
		if err != nil && c.ctx.Err() == nil {
			c.Task.Warn("Release %s/%s no longer has %s, but could not delete it: %v", c.Namespace, c.Name, ref, err)
			return outcome, nil
		}
		return outcome, err
	})
}

// deleteIfOwn deletes the very object that was read, unless that is someone else's.
func (o *Operation) deleteIfOwn(info *resource.Info) (outcome reconcile.Outcome, err error) {
	c, ref := o.cluster, refOf(info)
	known := c.stateOf(ref)
	switch {
	case known.err != nil && o.unreadable(ref, known.err) == nil:
		return outcome, nil
	case apierrors.IsForbidden(known.err):
		// A user who lacks both rights learns of both at once.
		_, refusal := c.Client.DryRun().Delete(c.ctx, ref, metav1.DeleteOptions{})
		return outcome, errors.Join(known.err, refusal)
	case known.object == nil:
		return outcome, known.err
	}
	if holder := o.heldByAnother(objectOf(info), known.object); holder != "" {
		c.Task.Warn("%s now belongs to %s, so it is kept: release %s/%s does not delete it.", ref, holder, c.Namespace, c.Name)
		return outcome, nil
	}
	outcome, err = reconcile.Delete(c.ctx, c.Client, ref, known.object, metav1.DeleteOptions{})
	if err != nil && o.excuses(err) {
		outcome, err = reconcile.Delete(preview.Unsent(c.ctx), c.Client, ref, known.object, metav1.DeleteOptions{})
	}
	// An object that was terminating already is as good as gone.
	if err == nil {
		outcome.After = nil
		o.deleted.Store(info, known.object)
	}
	return outcome, err
}

// heldByAnother names the release or prune_set that has taken over an object of the manifest, if one has.
func (o *Operation) heldByAnother(manifest, live *kube.Object) string {
	switch set := live.GetLabels()[applyset.MemberLabel]; {
	case o.cluster.BelongsToAnother(live):
		return "release " + manifests.ReleaseOf(live)
	case set != "" && set != manifest.GetLabels()[applyset.MemberLabel]:
		return "a prune_set"
	}
	return ""
}
