package kubeadapter

import (
	"errors"
	"slices"
	"sync"

	helmkube "helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// ServerSide has an operation write the release's objects by server-side apply, which the v3 SDK lacks.
// An upgrade shares one with the rollback that undoes it.
type ServerSide struct {
	ForceConflicts bool
	// upgraded has the name of each object that the upgrade changed. It is nil if there was no upgrade.
	upgraded *sync.Map
}

// appliesAll tells the release's own objects from hooks, crds/ and the namespace, which are only ever created.
func (o *Operation) appliesAll(resources helmkube.ResourceList) bool {
	return o.options.ServerSide != nil && !slices.ContainsFunc(resources, func(info *resource.Info) bool {
		return objectOf(info).GetAnnotations()[manifests.ReleaseNameAnnotation] != o.cluster.Name
	})
}

// applyInOrder writes kind after kind, and the objects of a kind side by side. As in Helm, a refusal does not stop
// it, so the error has every conflict. Then it has the SDK delete the original objects that are not among the targets.
func (o *Operation) applyInOrder(original, target helmkube.ResourceList) (*helmkube.Result, error) {
	reconciler, errs := o.cluster.Reconciler(), make([]error, len(target))
	for start := 0; start < len(target) && o.cluster.ctx.Err() == nil; {
		rest := target[start:]
		count := slices.IndexFunc(rest, func(info *resource.Info) bool {
			return info.Mapping.GroupVersionKind != rest[0].Mapping.GroupVersionKind
		})
		if count < 0 {
			count = len(rest)
		}
		parallel.Each(count, parallel.Requests, func(i int) bool {
			errs[start+i] = o.apply(reconciler, original.Get(rest[i]), rest[i])
			return true
		})
		start += count
	}
	result := &helmkube.Result{Updated: target}
	if err := errors.Join(append(errs, o.cluster.ctx.Err())...); err != nil {
		return result, err
	}
	removal, err := o.helmClient.Update(original.Difference(target), nil, false)
	result.Deleted = removal.Deleted
	return result, err
}

// apply writes one object, and like the SDK leaves the server's answer in target. Original may be nil.
func (o *Operation) apply(reconciler *reconcile.Reconciler, original, target *resource.Info) error {
	ref, how := refOf(target), o.options.ServerSide
	// An apply needs a name, which generateName leaves to the server. OpenShift's ProjectRequest can only be posted.
	if ref.Name == "" || ref.IsProjectRequest() {
		_, err := o.helmClient.Create(helmkube.ResourceList{target})
		return err
	}
	outcome, err := reconciler.Apply(o.cluster.ctx, ref, objectOf(original), objectOf(target), how.ForceConflicts)
	name := ref.Group + " " + ref.String()
	if outcome.Changed {
		o.cluster.Task.SetChanged()
	}
	if outcome.Changed && o.options.Kind == Upgrade {
		how.upgraded.Store(name, nil)
	}
	// The conflict that failed an upgrade would fail its undoing too, although there is nothing to undo in that object.
	if o.options.Kind == Rollback && how.upgraded != nil && apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
		if _, changed := how.upgraded.Load(name); !changed {
			return target.Refresh(outcome.Before, true)
		}
	}
	if err != nil {
		return err
	}
	return target.Refresh(outcome.After, true)
}
