package reconcile

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/preview"
	"kubego/module_utils/wait"
)

// Patience is the option of a module that waits for nothing but the end of a terminating object.
type Patience struct {
	// Seconds to wait for an object of this name that is being deleted to go, before creating it anew.
	//kubego:added 0.5.0
	WaitTimeout int `opt:"wait_timeout" default:"120"`
}

// Waiter returns the waiter for Options.
func (p Patience) Waiter(task *ansible.Task, client *kube.Client) (*wait.Waiter, error) {
	return wait.Options{WaitTimeout: p.WaitTimeout, WaitSleep: 1}.Waiter(task, client)
}

// ensure is converge, except that it lets a terminating object end and then creates it. A write to
// that object would succeed, and be lost moments later.
func (r *Reconciler) ensure(ctx context.Context, ref kube.Ref, desired *kube.Object, write writer) (Outcome, error) {
	if r.options.Waiter == nil || r.options.OnlyExisting {
		return r.converge(ctx, ref, desired, write)
	}
	for attempt := range maxRetries {
		var ending *kube.Object
		out, err := r.converge(ctx, ref, desired, func(ctx context.Context, ref kube.Ref, sent, live *kube.Object) (Method, *kube.Object, error) {
			if live != nil && endsByItself(live) && !editsThisObject(desired, live) {
				// The server validates and admits an object before it notices that the name is taken.
				// A definition that lacks a required field is a patch.
				_, refusal := r.DryRun().create(ctx, ref, desired.Object)
				if !apierrors.HasStatusCause(refusal, metav1.CauseTypeFieldValueRequired) {
					ending = live
					return "", live, nil
				}
			}
			return write(ctx, ref, sent, live)
		})
		if ending == nil {
			out.Succeeds = attempt > 0 && out.Before == nil
			return out, err
		}
		if err := r.options.Waiter.Await(ctx, &wait.Target{Ref: ref, Object: ending}); err != nil {
			return out, fmt.Errorf("%s is being deleted, and can be created only once it has gone: %w", ref, err)
		}
		r = r.Having(ref, nil)
	}
	return Outcome{Ref: ref}, fmt.Errorf("%s is created and deleted again and again by someone else; stop that first", ref)
}

// endsByItself reports a terminating object that only Kubernetes' own finalizers hold. Any other may be
// waiting for this very playbook, as under the Ansible Operator.
func endsByItself(live *kube.Object) bool {
	return live.GetDeletionTimestamp() != nil && !slices.ContainsFunc(live.GetFinalizers(), preview.IsForeignFinalizer)
}

// editsThisObject reports a definition that is tied to the live object, or removes a finalizer from it.
func editsThisObject(desired, live *kube.Object) bool {
	if desired.GetResourceVersion() != "" || desired.GetUID() != "" || nested.Map(desired.Object, "metadata")["$deleteFromPrimitiveList/finalizers"] != nil {
		return true
	}
	// A Namespace has finalizers in its spec too.
	return slices.ContainsFunc([]string{"metadata", "spec"}, func(part string) bool {
		given, mentioned := nested.Map(desired.Object, part)["finalizers"]
		kept := len(nested.Get[[]any](given))
		return mentioned && (kept == 0 || kept < len(nested.Get[[]any](live.Object, part, "finalizers")))
	})
}
