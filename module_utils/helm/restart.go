package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/ansible"
	"kubego/module_utils/configstamp"
	"kubego/module_utils/helm/internal/kubeadapter"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/kube"
	"kubego/module_utils/parallel"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
	"kubego/module_utils/workload"
)

const restartReason = "the configuration of its pods differs"

// restart is restart_on_config for a release that gets no new revision. It comes after a repair, which may have restored a ConfigMap.
func (e executor) restart(ctx context.Context, report *Report) error {
	defer e.showProgress("comparing the configuration of its pods")()
	objects, err := manifests.Parse(e.history[0].Manifest)
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(object *kube.Object) bool {
		return !workload.RollsOut(kube.Resource{Group: object.GroupVersionKind().Group, Kind: object.GetKind()})
	})
	outcomes, errs := make([]reconcile.Outcome, len(objects)), make([]error, len(objects))
	parallel.Each(len(objects), parallel.Requests, func(i int) bool {
		outcomes[i], errs[i] = e.restamp(ctx, objects[i])
		return errs[i] == nil
	})
	// No failed revision tells of a restart that did not finish, so a workload whose stamp is current is awaited too.
	var targets []*wait.Target
	for _, outcome := range outcomes {
		if configstamp.Of(outcome.After) != "" && !e.BelongsToAnother(outcome.After) {
			targets = append(targets, &wait.Target{Ref: outcome.Ref, Object: outcome.After, Rule: kubeadapter.Readiness(false)})
		}
	}
	e.reportRestarts(slices.DeleteFunc(outcomes, func(outcome reconcile.Outcome) bool { return !outcome.Changed }), report)
	if err := cmp.Or(errs...); err != nil || !e.options.waits() {
		return err
	}
	return e.Await(e.criteria.Apply(targets), e.options.Timeout)
}

func (e executor) reportRestarts(outcomes []reconcile.Outcome, report *Report) {
	if len(outcomes) == 0 {
		return
	}
	e.Task.SetChanged()
	report.ChangeReason = cmp.Or(report.ChangeReason, restartReason)
	change := e.Change(ansible.Updated)
	change.Notes = []string{restartReason}
	e.Task.AmendChange(change)
	for _, outcome := range outcomes {
		e.RecordObject(outcome.Ref, "", outcome.Before, outcome.After)
	}
}

// restamp goes by the manifest's pod template, as an upgrade does.
func (e executor) restamp(ctx context.Context, object *kube.Object) (reconcile.Outcome, error) {
	ref, err := e.RefOf(ctx, object)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	return reconcile.Edit(ctx, e.Client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil || e.BelongsToAnother(live) {
			return live, nil
		}
		stamp, err := configstamp.Compute(ctx, e.Task, e.Client, ref, object)
		stamp.Key.Record(cmp.Or(e.NamespaceTask, e.Task), nil)
		if err != nil || stamp.Value == "" || stamp.Value == configstamp.Of(live) {
			return live, err
		}
		if e.options.needsFirst {
			return nil, reconcile.Final(errNeedsFirst)
		}
		patch := reconcile.Pin(stamp.On(&kube.Object{}).Object, live)
		after, err := e.Client.Patch(ctx, ref, types.MergePatchType, patch, kube.WriteOptions{FieldManager: kubeadapter.FieldManager})
		if err != nil {
			return nil, fmt.Errorf("cannot restart %s: %w", ref, err)
		}
		return after, nil
	})
}
