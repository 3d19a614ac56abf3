// Package helmrollback rolls a Helm release back to an earlier revision.
//
// Makes a new revision with the chart, values and manifest of an earlier one, as `helm rollback` does.
// The task is ok if the deployed revision already holds the same.
//
//kubego:added 0.4.0
package helmrollback

import (
	"context"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Module is helm_rollback.
var Module = ansible.Define(ansible.Spec{
	Name: "helm_rollback", Group: "helm", Sensitive: true, Diff: true, Rules: ansible.Rules{MutuallyExclusive: helm.Exclusive()},
}, run)

type options struct {
	helm.Release
	// The revision to return to. Without it, or with 0, the last good one before the newest. A second run may then undo the first.
	Revision int `opt:"revision"`
	// Whether to skip the revision's `pre-rollback` and `post-rollback` hooks.
	DisableHook bool `opt:"disable_hook" default:"false"`
	// Whether to wait, after a rollback, until workloads, claims and load balancers are ready.
	Wait bool `opt:"wait" default:"false"`
	// Whether to wait for the release's Jobs to complete too. Implies `wait`. Hooks are always awaited.
	WaitForJobs bool `opt:"wait_for_jobs" default:"false"`
	// Fields of the release's objects to wait for, in place of the kind's own rule. All must hold. Implies `wait` unless that is set.
	WaitFor []wait.Field `opt:"wait_for"`
	// What `wait` covers. `all` needs every replica, and adds Jobs, Ingresses, APIServices, Namespaces, token Secrets and custom resources.
	WaitStrategy string `opt:"wait_strategy" default:"workloads" choices:"workloads,all"`
	// Whether to stop waiting once a Deployment's progress deadline has passed, or a pod has an image name that can never be valid.
	WaitFailFast bool `opt:"wait_fail_fast" default:"false"`
	// How many lines from the end of a failing container's log a failed wait or hook adds to `msg` and `diagnostics`, up to 1000.
	// Logs may hold secrets, so the default is none.
	LogLines int `opt:"log_lines" default:"0"`
	// How long a wait or a hook may take, such as `90s` or `10m`; 5 minutes when unset.
	Timeout string `opt:"timeout"`
	// Marks a revision that has been pending for longer than this, such as `15m`, as failed, and
	// carries on. Choose more than any real run takes: a younger one fails the task.
	RecoverPending string `opt:"recover_pending"`
	// Paths in the values or in the objects to mask in diffs and plans, as for `helm`. The values that were hidden
	// when a revision was made are masked without it.
	//
	//kubego:added 0.6.0
	HiddenFields []string `opt:"hidden_fields"`
	// Fields of the objects to leave as they are, as for `helm`, such as `spec.replicas` under an autoscaler.
	//kubego:added 0.6.0
	IgnoreFields []any `opt:"ignore_fields"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (_ *helm.RollbackReport, err error) {
	if o.Revision < 0 {
		return nil, fmt.Errorf("revision cannot be negative, got: %d; leave it out for the last good one", o.Revision)
	}
	waits := o.Wait || o.WaitForJobs || len(o.WaitFor) > 0 && !task.Given("wait")
	wanted := helm.Rollback{
		Revision: o.Revision, WaitForJobs: o.WaitForJobs, WaitFor: o.WaitFor, WaitStrategy: o.WaitStrategy,
		Pace: helm.Pace{Wait: waits, NoHooks: o.DisableHook, FailFast: o.WaitFailFast, LogLines: o.LogLines},
	}
	if wanted.Timeout, err = helm.ParseTimeout(o.Timeout); err != nil {
		return nil, err
	}
	if wanted.RecoverPending, err = helm.ParseRecoverPending(o.RecoverPending); err != nil {
		return nil, err
	}
	if wanted.Ignored, err = reconcile.ParseIgnored(o.IgnoreFields); err != nil {
		return nil, err
	}
	if err := o.Hide(task, o.HiddenFields); err != nil {
		return nil, err
	}
	return o.RollBack(ctx, task, wanted)
}
