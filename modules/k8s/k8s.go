// Package k8s creates, changes and deletes Kubernetes objects.
//
// Takes objects of any kind, inline or from files, URLs or templates, and writes them in order; the
// first failure stops the rest. A Namespace or CRD moves ahead of what needs it, and deletion goes
// in reverse. With `concurrency`, independent objects are written side by side.
//
// Check mode is a server-side dry run of the same requests. A diff shows a Secret's keys but not its values.
package k8s

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/reconcile"
)

// Module is k8s.
var Module = ansible.Define(ansible.Spec{Name: "k8s", Group: "k8s", Diff: true, Rules: rules}, run)

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	b, err := newBatch(task, o)
	if err != nil {
		return nil, err
	}
	if err := b.load(ctx); err != nil {
		return nil, err
	}
	if o.PatchAll {
		if err := b.expandToMatches(ctx); err != nil {
			return nil, err
		}
	}
	if o.PruneSet != "" {
		err = b.runAsSet(ctx)
	} else {
		err = b.run(ctx, b.ordered())
	}
	var resources []kube.Resource
	for _, s := range b.steps {
		for _, outcome := range s.outcomes {
			resources = append(resources, outcome.Ref.Resource)
		}
	}
	if err == nil {
		b.waiter.WarnOfUnusedFields(resources...)
	}
	return b.result(err)
}

func newBatch(task *ansible.Task, o *options) (b *batch, err error) {
	b = &batch{task: task, options: o}
	if err = o.check(task); err != nil {
		return nil, err
	}
	if b.hidden, err = diff.ParseHidden(o.HiddenFields); err != nil {
		return nil, err
	}
	if b.selector, err = labels.Parse(strings.Join(o.LabelSelectors, ",")); err != nil {
		return nil, fmt.Errorf("label_selectors: %w", err)
	}
	if b.client, err = kube.Connect(task, o.Connection); err != nil {
		return nil, err
	}
	b.earlier = preview.Open(task, b.client)
	if b.waiter, err = o.Waiter(task, b.client); err != nil {
		return nil, err
	}
	writing := reconcile.Options{
		MergeTypes: o.MergeType, Force: o.Force, Apply: o.Apply, ServerSide: o.ServerSideApply,
		OnlyExisting: o.onlyExisting(), Subresource: o.Subresource, FieldValidation: o.Validate.directive(), Hidden: b.hidden,
		Waiter: b.waiter, Recreate: o.RecreateOnImmutable, PreviewDefaults: task.CheckMode && task.ShowsChanges(),
	}
	b.reconciler = reconcile.New(b.client, writing)
	return b, nil
}
