// Package k8srollback rolls a Deployment, DaemonSet or StatefulSet back to an earlier revision.
//
// Restores the pod template of the previous revision, or of the one that `to_revision` names, and can
// wait for the rollout. Without `to_revision` each run is a change, and a second run undoes the first.
//
//kubego:added 0.1.0
package k8srollback

import (
	"context"
	"errors"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
	"kubego/module_utils/workload"
)

// Module is k8s_rollback.
var Module = ansible.Define(ansible.Spec{Name: "k8s_rollback", Group: "k8s", Diff: true}, run)

type options struct {
	workload.Selection
	// The revision to restore, as `kubectl rollout history` numbers it; 0 is the previous one. Kubernetes
	// gives a restored revision a new number, but the old one still works here, so a second run is unchanged.
	ToRevision int64 `opt:"to_revision" default:"0"`
	wait.Options
	kube.Connection
}

type result struct {
	// One item for each workload. Empty if there is none.
	//kubego:sample [{changed: true, method: patch, resources: {kind: Deployment, metadata: {name: web, namespace: shop}}}]
	RollbackInfo []info `json:"rollback_info"`
	wait.Report
}

type info struct {
	// Whether it was rolled back.
	Changed bool `json:"changed"`
	// `patch`, if one was sent.
	Method string `json:"method,omitempty"`
	// That patch.
	Body map[string]any `json:"body,omitempty"`
	// The workload, as it is after the change and any wait.
	Resources map[string]any `json:"resources"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if o.ToRevision < 0 {
		return nil, errors.New("to_revision may not be negative")
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	waiter, err := o.Waiter(task, client)
	if err != nil {
		return nil, err
	}
	resource, err := o.Resource(ctx, client)
	if err != nil {
		return nil, err
	} else if !workload.RollsOut(resource) {
		return nil, fmt.Errorf("Cannot perform rollback on resource of kind %s", resource.Kind)
	}
	refs, err := o.Refs(ctx, task, client, resource)
	if err != nil {
		return nil, err
	}
	changes, err := workload.Patch(ctx, task, waiter, refs, func(ref kube.Ref, live *kube.Object) (map[string]any, error) {
		return o.plan(ctx, task, client, ref, live)
	})
	if err == nil && o.Name != "" && len(changes) == 0 {
		task.Warn("%s was not found, so nothing was rolled back.", refs[0])
	}
	out := &result{RollbackInfo: []info{}}
	for _, change := range changes {
		item := info{Changed: change.Changed, Body: change.Patch, Resources: change.After.Object}
		if change.Patch != nil {
			item.Method = "patch"
		}
		out.RollbackInfo = append(out.RollbackInfo, item)
	}
	return out, err
}

func (o *options) plan(ctx context.Context, task *ansible.Task, client *kube.Client, ref kube.Ref, live *kube.Object) (map[string]any, error) {
	written, _ := client.IsPredicted(ref)
	if written {
		task.Warn("An earlier task would write %s, so check mode lacks the revision that its controller may make of that.", ref)
		task.SetChangesIncomplete()
	}
	revisions, err := readHistory(ctx, client, ref, live)
	if err != nil {
		return nil, fmt.Errorf("cannot read the revisions of %s: %w", ref, err)
	}
	wanted := revisions.find(o.ToRevision)
	switch {
	case wanted == nil && written:
		return nil, nil
	case wanted == nil && o.ToRevision != 0:
		return nil, fmt.Errorf("%s has no revision %d (revisions: %s)", ref, o.ToRevision, revisions)
	case wanted == nil:
		task.Warn("No rollout history found for resource %s/%s", ref.Kind, ref.Name)
		return nil, nil
	case wanted.current:
		return nil, nil
	}
	return wanted.patch(ref, o.ToRevision), workload.ExpectRollout(task, ref, live)
}
