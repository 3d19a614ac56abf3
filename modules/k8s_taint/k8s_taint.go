// Package k8staint adds taints to a node, or removes them.
//
// A taint is known by its key and effect. Tasks that edit one node at the same time lose nothing,
// and neither does the node's controller.
//
//kubego:added 0.1.0
package k8staint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Module is k8s_taint.
var Module = ansible.Define(ansible.Spec{Name: "k8s_taint", Group: "k8s", Diff: true}, run)

type options struct {
	// The node's name.
	Name string `opt:"name,required"`
	// The taints.
	Taints []taint `opt:"taints,required"`
	// Whether the node should have them or not.
	State string `opt:"state" default:"present" choices:"present,absent"`
	// With `present`, whether to remove all other taints. Those that Kubernetes manages, such as
	// `node.kubernetes.io/not-ready`, stay.
	Replace bool `opt:"replace" default:"false"`
	kube.Connection
}

type taint struct {
	// The key.
	Key string `opt:"key,required"`
	// The value. A taint is removed whatever its value.
	Value string `opt:"value"`
	// The effect. To remove a key with any effect, leave it out.
	Effect string `opt:"effect" choices:"NoSchedule,PreferNoSchedule,NoExecute"`
	// When it was added, as an RFC 3339 time, for putting back a taint that was read from a node.
	TimeAdded string `opt:"timeAdded" aliases:"time_added"`
}

type result struct {
	// The node, with keys in snake case, such as `api_version`, and null for what is unset.
	//kubego:sample {api_version: v1, kind: Node, spec: {taints: [{key: gpu, effect: NoSchedule}]}}
	Result any `json:"result"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	ref := kube.Nodes.Ref("", o.Name)
	outcome, err := reconcile.Edit(ctx, client, ref, nil, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			return nil, fmt.Errorf("Node '%s' has not been found.", o.Name)
		}
		taints, changed := o.edit(taintsOf(live))
		if !changed {
			return live, nil
		}
		patch := map[string]any{"spec": map[string]any{"taints": taints}}
		after, err := client.Patch(ctx, ref, types.MergePatchType, reconcile.Pin(patch, live), kube.WriteOptions{})
		if err != nil {
			return nil, fmt.Errorf("Failed to patch node: %s: %w", o.Name, err)
		}
		return after, nil
	})
	outcome.Record(task, nil)
	if err != nil {
		return nil, err
	}
	out := &result{Result: snakeNode(outcome.After.Object)}
	if _, differ := o.edit(taintsOf(outcome.After)); differ {
		return out, fmt.Errorf("Failed to patch node: %s: the server accepted the write but stored other taints than those asked for; "+
			"look for an admission webhook or policy that resets spec.taints", o.Name)
	}
	return out, nil
}

// taintsOf returns a copy of the list, which edit may change.
func taintsOf(node *kube.Object) []any {
	return slices.Clone(nested.Get[[]any](node.Object, "spec", "taints"))
}

func (o *options) check() error {
	if o.State == "absent" {
		if o.Replace {
			return errors.New("replace needs state: present; to remove every taint, give it an empty list")
		}
		return nil
	}
	for i, t := range o.Taints {
		if t.Effect == "" {
			return fmt.Errorf("taint %q needs an effect: NoSchedule, PreferNoSchedule or NoExecute", t.Key)
		}
		if slices.ContainsFunc(o.Taints[:i], func(other taint) bool {
			return other.Key == t.Key && other.Effect == t.Effect && other.Value != t.Value
		}) {
			return fmt.Errorf("taint %s:%s is listed with two values", t.Key, t.Effect)
		}
	}
	return nil
}

// edit applies the options to a node's taints. One that is already right keeps its position and its timeAdded.
func (o *options) edit(taints []any) (_ []any, changed bool) {
	count := len(taints)
	taints = slices.DeleteFunc(taints, func(live any) bool {
		listed := slices.ContainsFunc(o.Taints, func(t taint) bool { return t.matches(live) })
		return listed && o.State == "absent" || !listed && o.Replace && !isManaged(nested.Get[string](live, "key"))
	})
	changed = len(taints) != count
	if o.State == "absent" {
		return taints, changed
	}
	for _, t := range o.Taints {
		if !slices.ContainsFunc(taints, func(live any) bool { return t.matches(live) && nested.Get[string](live, "value") == t.Value }) {
			taints, changed = append(slices.DeleteFunc(taints, t.matches), t.object()), true
		}
	}
	return taints, changed
}

// isManaged reports a taint that a controller sets and clears by the node's state. Removing it would let pods onto a node
// that cannot run them, and the controller would put it back, so that no run is ever unchanged.
func isManaged(key string) bool {
	return strings.HasPrefix(key, "node.cloudprovider.kubernetes.io/") || strings.HasPrefix(key, "node.kubernetes.io/") && key != corev1.TaintNodeOutOfService
}

func (t taint) matches(live any) bool {
	return nested.Get[string](live, "key") == t.Key && (t.Effect == "" || nested.Get[string](live, "effect") == t.Effect)
}

func (t taint) object() map[string]any {
	object := map[string]any{"key": t.Key, "value": t.Value, "effect": t.Effect}
	if t.TimeAdded != "" {
		object["timeAdded"] = t.TimeAdded
	}
	return object
}
