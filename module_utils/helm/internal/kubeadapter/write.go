package kubeadapter

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	helmkube "helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

// Create creates objects: those of crds/ and the namespace unless they exist, a hook's, or all of a new release.
func (o *Operation) Create(resources helmkube.ResourceList) (*helmkube.Result, error) {
	o.cluster.ReadAll(refsOf(resources))
	return &helmkube.Result{Created: resources}, o.inOrder(o.configFirst(resources), func(info *resource.Info) (reconcile.Outcome, error) {
		ref := refOf(info)
		m := reconcile.Manifest{Desired: objectOf(info), NewTyped: manifests.GoType(kindOf(ref))}
		live := o.cluster.stateOf(ref).object
		switch {
		case o.isHook[info] && live != nil && !runs(ref) && o.heldByAnother(m.Desired, live) != "":
			return reconcile.Outcome{Ref: ref, After: live}, nil // Delete has warned
		case o.isHook[info]:
			return o.write(ref, m, create)
		case o.store.Attempt() != nil:
			return o.write(ref, m, o.chooseMethod(create))
		}
		outcome, err := o.write(ref, m, create)
		if apierrors.IsAlreadyExists(err) {
			o.existed.Store(info, nil)
			return reconcile.Outcome{Ref: ref, After: outcome.Before}, nil
		}
		return outcome, err
	})
}

// Update patches, applies or replaces the target objects, and deletes the original ones that are not among them.
func (o *Operation) Update(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error) {
	return &helmkube.Result{Updated: target}, o.update(original, target, force)
}

// UpdateThreeWayMerge is Update. The SDK calls it for objects that it adopts, which Update compares with their live state anyway.
func (o *Operation) UpdateThreeWayMerge(original, target helmkube.ResourceList, force bool) (*helmkube.Result, error) {
	return o.Update(original, target, force)
}

func (o *Operation) update(original, target helmkube.ResourceList, force bool) error {
	originals := []helmkube.ResourceList{original}
	for _, manifest := range o.options.AlsoApplied {
		more, err := o.Build(strings.NewReader(manifest), false)
		if err != nil {
			return err
		}
		originals = append(originals, more)
	}
	previous, dropped := compare(originals, target)
	o.cluster.ReadAll(refsOf(target, dropped))
	how := o.chooseMethod(merge)
	if force {
		how = replace
	}
	err := o.inOrder(o.configFirst(target), func(info *resource.Info) (reconcile.Outcome, error) {
		ref := refOf(info)
		m := reconcile.Manifest{Desired: objectOf(info), Previous: previous[KeyOf(ref)], NewTyped: manifests.GoType(kindOf(ref)), TwoWay: !o.options.ThreeWay}
		m.Unchanged = o.options.LastWasApplied && len(m.Previous) == 1 && reflect.DeepEqual(o.asSent(m.Previous[0]), m.Desired)
		return o.updateObject(ref, m, how)
	})
	if err != nil {
		return err
	}
	return o.deleteDropped(dropped)
}

// asSent is what the SDK makes of a target. In adding its metadata, it turns a null label or annotation into "".
func (o *Operation) asSent(manifest *kube.Object) *kube.Object {
	sent := o.cluster.WithReleaseMetadata(manifest).DeepCopy()
	sent.SetLabels(sent.GetLabels())
	sent.SetAnnotations(sent.GetAnnotations())
	return sent
}

// compare returns the versions of each object in the originals, by KeyOf, and the objects that only they have.
func compare(originals []helmkube.ResourceList, target helmkube.ResourceList) (previous map[string][]*kube.Object, dropped helmkube.ResourceList) {
	wanted, isTarget := map[string]bool{}, map[*resource.Info]bool{}
	for _, info := range target {
		wanted[KeyOf(refOf(info))], isTarget[info] = true, true
	}
	previous = map[string][]*kube.Object{}
	for _, info := range slices.Concat(originals...) {
		key := KeyOf(refOf(info))
		known := slices.ContainsFunc(previous[key], func(other *kube.Object) bool { return reflect.DeepEqual(other, objectOf(info)) })
		// The SDK lists a target among the originals if it adopts that object.
		if isTarget[info] || known {
			continue
		}
		if !wanted[key] && previous[key] == nil {
			dropped = append(dropped, info)
		}
		previous[key] = append(previous[key], objectOf(info))
	}
	return previous, dropped
}

func (o *Operation) updateObject(ref kube.Ref, m reconcile.Manifest, how method) (reconcile.Outcome, error) {
	c := o.cluster
	live, err := c.Live(ref)
	switch {
	case err != nil:
		return reconcile.Outcome{Ref: ref}, o.unreadable(ref, err)
	case live == nil || !c.BelongsToAnother(live):
	case o.options.Kind == Rollback:
		c.Task.Warn("%s now belongs to release %s, so the rollback leaves it alone.", ref, manifests.ReleaseOf(live))
		return reconcile.Outcome{Ref: ref, After: live}, nil
	case m.Previous != nil:
		c.Task.Warn("Release %s/%s takes %s back from release %s, since its chart still has it.", c.Namespace, c.Name, ref, manifests.ReleaseOf(live))
	}
	if live != nil && live.GetDeletionTimestamp() != nil && o.options.Kind != Install {
		c.Task.Warn("%s is being deleted, so release %s/%s will lack it; once it has gone, repair_drift brings it back.", ref, c.Namespace, c.Name)
	}
	outcome, err := o.write(ref, m, how)
	// The conflict that failed an upgrade would fail its undoing too, although there is nothing to undo in that object.
	if o.options.Kind == Rollback && apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) && !c.changes.has(ref) {
		return outcome, nil
	}
	return outcome, err
}

// method is how an object is written.
type method int

const (
	create method = iota
	merge
	replace
	apply
)

func (o *Operation) chooseMethod(onClient method) method {
	if o.options.ServerSide != nil {
		return apply
	}
	return onClient
}

// write sends one object.
func (o *Operation) write(ref kube.Ref, m reconcile.Manifest, how method) (outcome reconcile.Outcome, err error) {
	if m.Desired, err = o.stamped(ref, m.Desired); err != nil {
		return reconcile.Outcome{Ref: ref}, err
	}
	send := func(ctx context.Context, reconciler *reconcile.Reconciler) (reconcile.Outcome, error) {
		switch how {
		case create:
			return reconciler.Create(ctx, ref, m.Desired)
		case apply:
			return reconciler.Apply(ctx, ref, m, o.options.ServerSide.ForceConflicts)
		case replace:
			return reconciler.Replace(ctx, ref, m)
		default:
			return reconciler.Merge(ctx, ref, m)
		}
	}
	c := o.cluster
	reconciler := o.reconciler.Having(ref, c.stateOf(ref).object)
	outcome, err = send(c.ctx, reconciler)
	if err != nil && o.excuses(err) {
		if reconcile.IsImmutable(err) {
			// All that the hook can do about it is to delete the object.
			c.Client.AssumeGone(ref, outcome.Before)
			reconciler = o.reconciler
		}
		before := outcome.Before
		outcome, err = send(preview.Unsent(c.ctx), reconciler)
		outcome.Before = before
	}
	outcome.Ref.Resource = ref.Resource
	return outcome, err
}

// inOrder goes through the objects kind after kind, and through those of a kind side by side. After a failure it starts
// no more, but a rollback puts back, and an uninstall removes, all that it can. Like the SDK, it leaves each answer in its info.
func (o *Operation) inOrder(resources helmkube.ResourceList, change func(*resource.Info) (reconcile.Outcome, error)) error {
	c := o.cluster
	c.transport.reads.reset(nil)
	var failures []error
	goesOn := func(failure error) bool {
		return c.ctx.Err() == nil && (failure == nil || o.options.Kind == Rollback || o.options.Kind == Uninstall)
	}
	for len(resources) > 0 && goesOn(cmp.Or(failures...)) {
		group := resources[:sameKind(resources)]
		resources = resources[len(group):]
		outcomes, errs := make([]reconcile.Outcome, len(group)), make([]error, len(group))
		parallel.Each(len(group), parallel.Requests, func(i int) bool {
			outcomes[i], errs[i] = change(group[i])
			return goesOn(errs[i])
		})
		for i, info := range group {
			c.noteOutcome(outcomes[i], objectOf(info), o.isHook[info], errs[i])
			if after := outcomes[i].After; after != nil && errs[i] == nil && !refOf(info).IsProjectRequest() {
				info.Object, info.Name = after, cmp.Or(info.Name, after.GetName())
			}
		}
		failures = append(failures, errs...)
	}
	return cmp.Or(errors.Join(failures...), context.Cause(c.ctx))
}

// sameKind counts the objects at the start that may be written side by side. A manifest may list one object twice.
func sameKind(resources helmkube.ResourceList) int {
	seen := map[string]bool{}
	for i, info := range resources {
		key := KeyOf(refOf(info))
		if seen[key] || info.Mapping.GroupVersionKind.Kind != resources[0].Mapping.GroupVersionKind.Kind {
			return i
		}
		seen[key] = true
	}
	return len(resources)
}

// runs reports a kind that, as a hook, does something and ends.
func runs(ref kube.Ref) bool { return ref.Is("batch", "Job") || ref.Is("", "Pod") }
