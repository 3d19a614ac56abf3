// Package k8s creates, changes and deletes Kubernetes objects.
//
// Takes objects of any kind, inline or from files, URLs or templates, and writes them in order; the
// first failure stops the rest. A Namespace or CRD moves ahead of what needs it, and deletion goes
// in reverse. With `concurrency`, independent objects are written side by side.
//
// Check mode is a server-side dry run of the same requests. A diff shows a Secret's keys but not its values.
//
//kubego:added 0.1.0
package k8s

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Module is k8s.
var Module = ansible.Define(ansible.Spec{Name: "k8s", Group: "k8s", Diff: true, Rules: rules}, run)

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	in, err := newInvocation(task, o)
	if err != nil {
		return nil, err
	}
	steps, err := (&loader{invocation: in}).load(ctx)
	if err != nil {
		return nil, err
	}
	b, out := newBatch(in, steps), &reporter{invocation: in, steps: steps}
	if ordered := in.order().sequence(steps); o.PruneSet == "" {
		err = b.run(ctx, ordered)
	} else {
		p := &pruner{invocation: in, batch: b}
		err = p.run(ctx, ordered)
		out.pruned = p.pruned
	}
	if err == nil {
		var resources []kube.Resource
		for _, outcome := range outcomesOf(steps) {
			resources = append(resources, outcome.Ref.Resource)
		}
		in.waiter.WarnOfUnusedFields(resources...)
	}
	return out.result(err)
}
