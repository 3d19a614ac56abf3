package k8s

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"kubego/module_utils/ansible"
	"kubego/module_utils/configstamp"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// invocation is the checked options and the cluster. Every part of the task shares it, and none changes it.
type invocation struct {
	task     *ansible.Task
	options  *options
	hidden   diff.Hidden
	ignored  reconcile.Ignored
	selector labels.Selector
	client   *kube.Client
	waiter   *wait.Waiter
}

func newInvocation(task *ansible.Task, o *options) (in *invocation, err error) {
	in = &invocation{task: task, options: o}
	if err = o.check(task); err != nil {
		return nil, err
	}
	if in.hidden, err = diff.ParseHidden(o.HiddenFields); err != nil {
		return nil, err
	}
	if in.ignored, err = configstamp.ParseIgnored(o.IgnoreFields, o.RestartOnConfig); err != nil {
		return nil, err
	}
	if in.selector, err = labels.Parse(strings.Join(o.LabelSelectors, ",")); err != nil {
		return nil, fmt.Errorf("label_selectors: %w", err)
	}
	if in.client, err = kube.Connect(task, o.Connection); err != nil {
		return nil, err
	}
	if in.waiter, err = o.Waiter(task, in.client); err != nil {
		return nil, err
	}
	return in, nil
}

// refFor is where a definition is written.
func (in *invocation) refFor(resource kube.Resource, object *kube.Object) kube.Ref {
	return resource.Ref(cmp.Or(object.GetNamespace(), in.client.Namespace), object.GetName())
}

func (in *invocation) selects(object *kube.Object) bool {
	return in.selector.Matches(labels.Set(object.GetLabels()))
}

// setNamespace is where the record of the prune_set lies.
func (in *invocation) setNamespace() string { return cmp.Or(in.options.Namespace, in.client.Namespace) }
