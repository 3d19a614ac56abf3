package configdata

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/ansible"
	"kubego/module_utils/applyset"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/review"
	"kubego/module_utils/wait"
)

// Converge creates, patches or deletes the object as the options say, and records that on the task.
func (o *Options) Converge(ctx context.Context, task *ansible.Task, connection kube.Connection, target Target) (reconcile.Outcome, error) {
	want, err := o.desired(task, target)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	client, err := kube.Connect(task, connection)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	waiter, err := o.Waiter(task, client)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	ref := target.Ref(cmp.Or(o.Namespace, client.Namespace), o.Name)
	if o.hasVaultedFile(task) {
		kube.HideValues(task, ref)
	}
	var outcome reconcile.Outcome
	if o.IsAbsent() {
		outcome, err = reconcile.Absent(ctx, client, ref, nil, metav1.DeleteOptions{})
	} else {
		outcome, err = want.write(ctx, task, client, ref, waiter)
	}
	outcome.Record(task, nil)
	return outcome, err
}

func (o *Options) desired(task *ansible.Task, target Target) (want desired, err error) {
	if err = o.check(task); err != nil || o.IsAbsent() {
		return want, err
	}
	given, err := o.readValues(task, target.Generate)
	if err != nil {
		return want, err
	}
	want = desired{Target: target, name: o.Name, content: given.content, exclusive: o.Exclusive, check: review.Of(task)}
	if want.labels, err = metadataText("labels", o.Labels); err != nil {
		return want, err
	}
	want.annotations, err = metadataText("annotations", o.Annotations)
	return want, err
}

// write builds each attempt on the object just read, so of several tasks that race, one generates a
// value and the others keep it.
func (d desired) write(ctx context.Context, task *ansible.Task, client *kube.Client, ref kube.Ref, waiter *wait.Waiter) (reconcile.Outcome, error) {
	object, as := d.object(nil), kube.WriteOptions{FieldManager: fieldManager}
	reconciler := reconcile.New(client, reconcile.Options{Waiter: waiter, FieldManager: fieldManager})
	outcome, err := reconciler.PresentBy(ctx, ref, &kube.Object{Object: object}, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			object = d.object(nil)
			created, err := client.Create(ctx, ref, object, as)
			return created, failed("create", ref, err)
		}
		if applyset.IsAnyRecord(live) {
			return nil, fmt.Errorf("%s is the record of a prune_set, and its values would be deleted with that set; choose another name", ref)
		}
		object = d.object(live.Object)
		patch := d.patch(object, live.Object)
		if len(patch) == 0 {
			return live, nil
		}
		patched, err := client.Patch(ctx, ref, types.MergePatchType, reconcile.Pin(patch, live), as)
		return patched, failed("patch", ref, err)
	})
	if err == nil {
		outcome.WarnOfDropped(task, reconcile.Expectation{Definition: object})
	}
	return outcome, err
}

func failed(verb string, ref kube.Ref, err error) error {
	switch {
	case err == nil:
		return nil
	case reconcile.IsImmutable(err):
		return fmt.Errorf("Failed to %s object: %s: %w; use another name, or first delete it, and all its values, with state: absent", verb, ref, err)
	}
	return fmt.Errorf("Failed to %s object: %s: %w", verb, ref, err)
}
