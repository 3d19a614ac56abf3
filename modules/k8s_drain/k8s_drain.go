// Package k8sdrain drains, cordons or uncordons a node.
//
// A drain marks the node unschedulable, evicts its pods side by side and waits until they are gone, by
// kubectl's rules. An eviction that a disruption budget refuses is tried again until the deadline.
// If a pod needs an option that is not set, nothing is changed. A later failure leaves the node cordoned.
//
//kubego:added 0.1.0
package k8sdrain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Module is k8s_drain.
var Module = ansible.Define(ansible.Spec{Name: "k8s_drain", Group: "k8s", Diff: true}, run)

type options struct {
	// The node's name.
	Name string `opt:"name,required"`
	// `cordon` marks the node unschedulable, `drain` also removes its pods, and `uncordon` takes the mark off.
	State string `opt:"state" default:"drain" choices:"cordon,drain,uncordon"`
	// Label selectors that a pod must match to be drained, such as `app!=ingress`.
	PodSelectors []string `opt:"pod_selectors" aliases:"label_selectors"`
	// Which pods a drain may remove, and how.
	DeleteOptions deleteOptions `opt:"delete_options" default:"{}"`
	kube.Connection
}

type deleteOptions struct {
	// Whether to remove pods that no controller would bring back.
	Force bool `opt:"force" default:"false"`
	// Whether to go on although DaemonSets have pods on the node. Those pods stay.
	IgnoreDaemonSets bool `opt:"ignore_daemonsets" default:"false"`
	// Whether to remove pods with an `emptyDir` volume, whose data is then lost.
	DeleteEmptyDirData bool `opt:"delete_emptydir_data" default:"false"`
	// Whether to delete pods rather than evict them, which passes over disruption budgets.
	DisableEviction bool `opt:"disable_eviction" default:"false"`
	// Seconds that each pod gets to stop. Unset, 0 or negative, each pod's own applies.
	TerminateGracePeriod int64 `opt:"terminate_grace_period"`
	// Seconds that the whole drain may take before it fails; 600 when unset, and no limit for 0.
	WaitTimeout *int `opt:"wait_timeout"`
	// The longest pause, in seconds, between tries of an eviction, and between reads where the user may not watch.
	WaitSleep int `opt:"wait_sleep" default:"5"`
}

type result struct {
	// What was done, in words.
	//kubego:returned success
	Result string `json:"result,omitempty"`
	// After a drain, also a failed one, the pods that it evicted or deleted, as `namespace/name`.
	//kubego:returned with `state: drain`
	//kubego:sample [shop/web-6d4cf56db6-x7k2p]
	Pods []string `json:"pods,omitzero"`
	wait.Report
}

type drain struct {
	*options
	task   *ansible.Task
	client *kube.Client
	waiter *wait.Waiter
	// daemonSets caches whether each DaemonSet exists.
	daemonSets map[string]bool
}

func run(ctx context.Context, task *ansible.Task, o *options) (_ *result, err error) {
	d := &drain{options: o, task: task, daemonSets: map[string]bool{}}
	if d.client, err = kube.Connect(task, o.Connection); err != nil {
		return nil, err
	}
	timeout := cmp.Or(*cmp.Or(o.DeleteOptions.WaitTimeout, new(600)), math.MaxInt32)
	if d.waiter, err = (wait.Options{WaitTimeout: timeout, WaitSleep: o.DeleteOptions.WaitSleep}).Waiter(task, d.client); err != nil {
		return nil, err
	}
	if o.State == "drain" {
		return d.run(ctx)
	}
	outcome, err := d.setUnschedulable(ctx, o.State == "cordon")
	outcome.Record(task, nil)
	if err != nil {
		return nil, err
	}
	return &result{Result: d.cordonMessage(outcome)}, nil
}

func (d *drain) run(ctx context.Context) (*result, error) {
	if _, err := d.podsToRemove(ctx); err != nil {
		return nil, err
	}
	cordon, err := d.setUnschedulable(ctx, true)
	var pods []*pod
	if err == nil {
		// A pod may have arrived before the cordon.
		pods, err = d.podsToRemove(ctx)
		if err != nil && cordon.Changed {
			_, undoing := d.setUnschedulable(ctx, false)
			cordon.Changed, err = undoing != nil, errors.Join(err, undoing)
		}
	}
	cordon.Record(d.task, nil)
	if err != nil {
		return nil, err
	}
	err = d.remove(ctx, pods)
	out := &result{Result: d.cordonMessage(cordon), Pods: []string{}}
	for _, p := range pods {
		if p.removed {
			out.Pods = append(out.Pods, p.String())
			change := p.ref().Change(ansible.Deleted)
			change.Notes = []string{"drained from node " + d.Name}
			d.task.AddChange(change)
		}
	}
	if len(out.Pods) > 0 {
		out.Result += fmt.Sprintf(" %d Pod(s) deleted from node.", len(out.Pods))
		header := "Pods on node " + d.Name
		d.task.AddDiff(ansible.Diff{BeforeHeader: header, AfterHeader: header, Before: strings.Join(out.Pods, "\n") + "\n", After: ""})
	}
	if err != nil && !d.task.CheckMode {
		err = fmt.Errorf("%w\nNode %s stays unschedulable; state: uncordon undoes that.", err, d.Name)
	}
	return out, err
}

func (d *drain) setUnschedulable(ctx context.Context, unschedulable bool) (reconcile.Outcome, error) {
	ref := kube.Nodes.Ref("", d.Name)
	outcome, err := reconcile.Edit(ctx, d.client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			return nil, fmt.Errorf("Node %s not found.", d.Name)
		}
		if isCordoned(live) == unschedulable {
			return live, nil
		}
		patch := map[string]any{"spec": map[string]any{"unschedulable": unschedulable}}
		after, err := d.client.Patch(ctx, ref, types.MergePatchType, reconcile.Pin(patch, live), kube.WriteOptions{})
		if err != nil {
			return nil, fmt.Errorf("Failed to patch node: %s: %w", d.Name, err)
		}
		return after, nil
	})
	if err == nil && isCordoned(outcome.After) != unschedulable {
		err = fmt.Errorf("Failed to patch node: %s: the server accepted the write but left spec.unschedulable unchanged; "+
			"look for an admission webhook or policy that resets it", d.Name)
	}
	return outcome, err
}

func isCordoned(node *kube.Object) bool {
	return nested.Get[bool](node.Object, "spec", "unschedulable")
}

func (d *drain) cordonMessage(outcome reconcile.Outcome) string {
	already, state := "already ", "unschedulable"
	if outcome.Changed {
		already = ""
	}
	if d.State == "uncordon" {
		state = "schedulable"
	}
	return fmt.Sprintf("node %s %smarked %s.", d.Name, already, state)
}
