// Package k8srollout restarts, pauses or resumes a workload's rollout.
//
// Does what `kubectl rollout` does, for one workload by name or for all that match the selectors, and
// can wait for the result. A restart is a change each time. Only Deployments can be paused.
//
//kubego:added 0.1.0
package k8srollout

import (
	"context"
	"fmt"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/review"
	"kubego/module_utils/wait"
	"kubego/module_utils/workload"
)

// Module is k8s_rollout.
var Module = ansible.Define(ansible.Spec{Name: "k8s_rollout", Group: "k8s", Diff: true}, run)

type options struct {
	// `restarted` replaces the pods by the workload's own strategy. `paused` holds back changes to the
	// pod template until `resumed`.
	State string `opt:"state,required" choices:"restarted,paused,resumed"`
	workload.Selection
	wait.Options
	kube.Connection
}

type result struct {
	// The workloads, as they are after the change and any wait.
	//kubego:sample [{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}}]
	Resources []map[string]any `json:"resources"`
	wait.Report
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	waiter, err := o.Waiter(task, client)
	if err != nil {
		return nil, err
	}
	resource, err := o.Resource(ctx, client)
	switch {
	case err != nil:
		return nil, err
	case !workload.RollsOut(resource):
		return nil, fmt.Errorf("a %s has no rollouts; Deployments, DaemonSets and StatefulSets do", resource.Kind)
	case o.State != "restarted" && resource.Kind != "Deployment":
		return nil, fmt.Errorf("a %s cannot be %s; only a Deployment can", resource.Kind, o.State)
	}
	refs, err := o.Refs(ctx, task, client, resource)
	if err != nil {
		return nil, err
	}
	changes, err := workload.Patch(ctx, task, waiter, refs, func(ref kube.Ref, live *kube.Object) (map[string]any, error) {
		if o.State == "restarted" {
			return restart(task), workload.ExpectRollout(task, ref, live)
		}
		return pausePatch(o.State == "paused", live), nil
	})
	if err == nil && o.Name != "" && len(changes) == 0 {
		return nil, fmt.Errorf("%s not found", refs[0])
	}
	out := &result{Resources: []map[string]any{}}
	for _, change := range changes {
		out.Resources = append(out.Resources, change.After.Object)
	}
	return out, err
}

// pausePatch resumes with null, because the server stores false as unset. After another task had resumed
// first, a patch of false would look like a write that the server dropped.
func pausePatch(pause bool, live *kube.Object) map[string]any {
	switch {
	case pause == workload.IsPaused(live):
		return nil
	case pause:
		return map[string]any{"spec": map[string]any{"paused": true}}
	}
	return map[string]any{"spec": map[string]any{"paused": nil}}
}

// restart keeps the fraction of a second, or two restarts in a row would be one.
func restart(task *ansible.Task) map[string]any {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	review.Of(task).Generated(now)
	annotations := map[string]any{"kubectl.kubernetes.io/restartedAt": now}
	return map[string]any{"spec": map[string]any{"template": map[string]any{"metadata": map[string]any{"annotations": annotations}}}}
}
