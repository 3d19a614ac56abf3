package workload

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Plan returns the strategic merge patch for a workload, or nil to leave it alone.
type Plan func(ref kube.Ref, live *kube.Object) (map[string]any, error)

// Change is what happened to one workload. After a wait, After is as it was last seen.
type Change struct {
	reconcile.Outcome
	Patch map[string]any
}

// RollsOut reports whether the kind keeps revisions of a pod template.
func RollsOut(resource kube.Resource) bool {
	return resource.Is("apps", "Deployment") || resource.Is("apps", "DaemonSet") || resource.Is("apps", "StatefulSet")
}

// Patch changes the workloads in order until one fails, then awaits them under one deadline.
// A missing one is left out of the answer.
func Patch(ctx context.Context, task *ansible.Task, waiter *wait.Waiter, refs []kube.Ref, plan Plan) ([]Change, error) {
	var changes []Change
	var targets []*wait.Target
	for _, ref := range refs {
		change, err := patchOne(ctx, waiter.Client, ref, plan)
		change.Record(task, nil)
		if err == nil {
			err = checkStored(task, change)
		}
		if err != nil {
			return changes, err
		}
		if change.After != nil {
			changes = append(changes, change)
			targets = append(targets, waiter.Targets(ref, change.After)[0])
		}
	}
	if !waiter.Enabled {
		return changes, nil
	}
	err := waiter.Await(ctx, targets...)
	for i, target := range targets {
		changes[i].After = target.Object
	}
	return changes, err
}

// patchOne calls plan only once. Planning again after a lost answer would undo a rollback, or restart twice.
func patchOne(ctx context.Context, client *kube.Client, ref kube.Ref, plan Plan) (change Change, err error) {
	change.Outcome, err = reconcile.Edit(ctx, client, ref, nil, func(live *kube.Object) (_ *kube.Object, err error) {
		if live != nil && change.Patch == nil {
			change.Patch, err = plan(ref, live)
		}
		if live == nil || change.Patch == nil || err != nil {
			return live, err
		}
		after, err := client.Patch(ctx, ref, types.StrategicMergePatchType, reconcile.Pin(change.Patch, live), kube.WriteOptions{})
		if err != nil {
			return nil, fmt.Errorf("Failed to patch object: %s: %w", ref, err)
		}
		return after, nil
	})
	return change, err
}

// IsPaused reports whether a Deployment's rollouts are on hold.
func IsPaused(object *kube.Object) bool {
	return nested.Get[bool](object.Object, "spec", "paused")
}

// ExpectRollout refuses a workload that would ignore a new template, and warns of one that leaves
// replacing its pods to the user.
func ExpectRollout(task *ansible.Task, ref kube.Ref, live *kube.Object) error {
	if IsPaused(live) {
		return fmt.Errorf("%s is paused, so nothing would roll out; resume it first, with k8s_rollout and state: resumed", ref)
	}
	if nested.Get[string](live.Object, "spec", "updateStrategy", "type") == "OnDelete" {
		task.Warn("%s has the OnDelete strategy: its pods change only when they are deleted.", ref)
	}
	return nil
}
