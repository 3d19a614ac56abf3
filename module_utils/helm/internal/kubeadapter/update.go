package kubeadapter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
)

// The SDK writes built-in kinds by strategic merge patch, which edits or deletes the wrong item of a list
// whose merge key repeats, such as port 53 on TCP and on UDP. Such objects go through reconcile instead.

// Update patches or replaces the target objects, and deletes the original ones that are not among them.
func (o *Operation) Update(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error) {
	if o.options.ThreeWay {
		return o.UpdateThreeWayMerge(original, target, force)
	}
	return o.update(o.helmClient.Update, original, target, force)
}

// UpdateThreeWayMerge is Update as take_ownership wants it.
func (o *Operation) UpdateThreeWayMerge(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error) {
	return o.update(o.helmClient.UpdateThreeWayMerge, original, target, force)
}

type updateFunc func(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error)

func (o *Operation) update(bySDK updateFunc, original, target helmkube.ResourceList, force bool) (result *helmkube.Result, err error) {
	original = original.Filter(func(info *resource.Info) bool { return !o.cluster.Spares(refOf(info)) || target.Contains(info) })
	switch {
	case o.options.ServerSide != nil:
		result, err = o.applyInOrder(original, target)
	case force:
		// A replacement sends each list whole.
		result, err = bySDK(original, target, true)
	case o.options.Kind == Rollback:
		result, err = o.patchInOrder(bySDK, withBlanks(original, target), target)
	default:
		result, err = o.patchInOrder(bySDK, original, target)
	}
	// The SDK overlooks the deletions that a signal cuts short.
	return result, cmp.Or(err, o.cluster.ctx.Err())
}

// withBlanks adds an original with no fields for each target that has none. Such an object may still exist, because it was
// kept or its upgrade failed. The SDK would take the live one for the original, and remove every field that others have set.
func withBlanks(original, target helmkube.ResourceList) helmkube.ResourceList {
	all := slices.Clone(original)
	for _, info := range target.Difference(original) {
		blank := *info
		blank.Object = &kube.Object{Object: map[string]any{"apiVersion": objectOf(info).GetAPIVersion(), "kind": objectOf(info).GetKind()}}
		all = append(all, &blank)
	}
	return all
}

// patchInOrder keeps Helm's order: it gives the SDK the objects between those that reconcile must write, and the deletions last.
func (o *Operation) patchInOrder(bySDK updateFunc, original, target helmkube.ResourceList) (*helmkube.Result, error) {
	repeating, err := o.withRepeatedKeys(original, target)
	if err != nil {
		return &helmkube.Result{}, err
	}
	if len(repeating) == 0 {
		return bySDK(original, target, false)
	}
	total, reconciler := &helmkube.Result{}, o.cluster.Reconciler()
	passToSDK := func(original, target helmkube.ResourceList) error {
		result, err := bySDK(original, target, false)
		total.Created, total.Updated = append(total.Created, result.Created...), append(total.Updated, result.Updated...)
		total.Deleted = append(total.Deleted, result.Deleted...)
		return err
	}
	// After a failure, only a rollback goes on: it must put back all that it can.
	for rest := target; len(rest) > 0 && (err == nil || o.options.Kind == Rollback); {
		next := slices.IndexFunc(rest, func(info *resource.Info) bool { return repeating[info] })
		if next == 0 {
			err = errors.Join(err, o.merge(reconciler, original.Get(rest[0]), rest[0]))
			total.Updated, rest = append(total.Updated, rest[0]), rest[1:]
			continue
		}
		if next < 0 {
			next = len(rest)
		}
		err = errors.Join(err, passToSDK(original.Intersect(rest[:next]), rest[:next]))
		rest = rest[next:]
	}
	if err == nil {
		err = passToSDK(original.Difference(target), nil)
	}
	return total, err
}

// withRepeatedKeys finds the existing objects in which a merge key repeats: in the old manifest, the new one or the cluster.
func (o *Operation) withRepeatedKeys(original, target helmkube.ResourceList) (map[*resource.Info]bool, error) {
	candidates := target.Filter(func(info *resource.Info) bool {
		kind := info.Mapping.GroupVersionKind
		// These two hold no lists, and may be large.
		return manifests.IsBuiltIn(kind) && kind.Kind != "ConfigMap" && kind.Kind != "Secret"
	})
	live, errs := make([]*kube.Object, len(candidates)), make([]error, len(candidates))
	parallel.Each(len(candidates), parallel.Requests, func(i int) bool {
		live[i], errs[i] = o.cluster.Client.GetIfExists(o.cluster.ctx, refOf(candidates[i]))
		return errs[i] == nil
	})
	repeating := map[*resource.Info]bool{}
	for i, info := range candidates {
		if errs[i] != nil {
			return nil, fmt.Errorf("cannot read %s: %w", refOf(info), errs[i])
		}
		if live[i] != nil && reconcile.RepeatsMergeKey(objectOf(original.Get(info)).Object, objectOf(info).Object, live[i].Object) {
			repeating[info] = true
		}
	}
	return repeating, nil
}

// merge writes one object, and like the SDK leaves the server's answer in target. Original may be nil.
func (o *Operation) merge(reconciler *reconcile.Reconciler, original, target *resource.Info) error {
	outcome, err := reconciler.Merge(o.cluster.ctx, refOf(target), objectOf(original), objectOf(target))
	if outcome.Changed {
		o.cluster.Task.SetChanged()
	}
	if err != nil {
		return err
	}
	return target.Refresh(outcome.After, true)
}

func refOf(info *resource.Info) kube.Ref {
	kind := info.Mapping.GroupVersionKind
	served := kube.Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Plural: info.Mapping.Resource.Resource, Namespaced: info.Namespaced()}
	return served.Ref(info.Namespace, info.Name)
}

// objectOf returns an empty object for nil.
func objectOf(info *resource.Info) *kube.Object {
	if info != nil {
		if object, ok := info.Object.(*kube.Object); ok {
			return object
		}
	}
	return &kube.Object{}
}
