package kubeadapter

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	helmkube "helm.sh/helm/v3/pkg/kube"
	"k8s.io/cli-runtime/pkg/resource"

	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// These waits replace the SDK's. They watch, end on a signal, and explain a failure before a rollback or
// a hook's clean-up removes the evidence.

// Wait waits until the objects are ready.
func (o *Operation) Wait(resources helmkube.ResourceList, timeout time.Duration) error {
	return o.awaitReady(resources, false, timeout)
}

// WaitWithJobs also waits until Jobs are complete.
func (o *Operation) WaitWithJobs(resources helmkube.ResourceList, timeout time.Duration) error {
	return o.awaitReady(resources, true, timeout)
}

func (o *Operation) awaitReady(resources helmkube.ResourceList, jobs bool, timeout time.Duration) error {
	// As in Helm, what crds/ has in common with the cluster is not awaited.
	targets := targetsOf(resources.Filter(func(info *resource.Info) bool { _, existed := o.existed.Load(info); return !existed }), Readiness(jobs))
	// A wait that comes before the revision is stored is for crds/, to which the task's criteria do not apply.
	if o.store.Attempt() != nil {
		targets, o.waited = o.options.Criteria.Apply(targets), true
	}
	if err := o.cluster.Await(targets, timeout); err != nil {
		return o.waitFailed(err)
	}
	return o.cluster.AwaitServed(slices.DeleteFunc(targets, func(target *wait.Target) bool { return !o.cluster.changes.has(target.Ref) }))
}

// WaitForDelete waits until those of the objects are gone that Delete did not keep.
func (o *Operation) WaitForDelete(resources helmkube.ResourceList, timeout time.Duration) error {
	var targets []*wait.Target
	for _, info := range resources {
		if live, deleted := o.deleted.Load(info); deleted {
			targets = append(targets, &wait.Target{Ref: refOf(info), Object: live.(*kube.Object)})
		}
	}
	if err := o.cluster.Await(targets, timeout); err != nil {
		return o.waitFailed(err)
	}
	return nil
}

// WatchUntilReady waits for a hook.
func (o *Operation) WatchUntilReady(resources helmkube.ResourceList, timeout time.Duration) error {
	for _, target := range targetsOf(resources, hookFinished) {
		if !runs(target.Ref) {
			continue
		}
		o.hookRan = true
		err := o.cluster.Await([]*wait.Target{target}, timeout)
		// A hook that cleans up after itself may be gone before it is seen to finish. Helm counts that as success.
		vanished := target.WasDeleted() && hookFinished(target.Object).State != wait.Failed
		if err != nil && !vanished {
			return o.waitFailed(fmt.Errorf("hook %s: %w", target.Ref, err))
		}
	}
	return nil
}

// ErrWaitUnauthorized marks a wait that ended because the credentials were refused, and so says nothing of the objects.
var ErrWaitUnauthorized = errors.New("the wait could not read the objects")

func (o *Operation) waitFailed(err error) error {
	if kube.StatusCode(err) == http.StatusUnauthorized {
		err = fmt.Errorf("%w: %w", ErrWaitUnauthorized, err)
	}
	o.waitFailure, o.cluster.changes.waitFailed = cmp.Or(o.waitFailure, err), true
	return err
}

func targetsOf(resources helmkube.ResourceList, rule wait.Rule) (targets []*wait.Target) {
	for _, info := range resources {
		targets = append(targets, &wait.Target{Ref: refOf(info), Object: objectOf(info), Rule: rule})
	}
	return targets
}
