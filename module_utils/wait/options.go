// Package wait decides whether an object is ready, follows objects until they are, and explains
// why they were not.
package wait

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/podlog"
)

// Options is the waiting options that several modules share.
type Options struct {
	// Whether to wait until each object is ready, or gone after a delete. Deployments, DaemonSets,
	// StatefulSets, ReplicaSets, ReplicationControllers, Pods, Jobs and ClusterOperators have a rule; other
	// kinds need only exist.
	Wait bool `opt:"wait" default:"false"`
	// Seconds to wait before failing. If `k8s_info` has found no object by then, it only warns.
	WaitTimeout int `opt:"wait_timeout" default:"120"`
	// Seconds between reads, where the user may not watch.
	WaitSleep int `opt:"wait_sleep" default:"5"`
	// A status condition to wait for, in place of the kind's own rule. Needs `wait`.
	WaitCondition Condition `opt:"wait_condition"`
	// Fields to wait for, in place of the kind's own rule. All must hold. Implies `wait` unless that is set.
	WaitFor []Field `opt:"wait_for"`
	// What `wait` covers. `all` adds claims, LoadBalancers, Ingresses, CRDs, APIServices, Namespaces,
	// token Secrets and custom resources, and awaits a task's objects together under one deadline.
	WaitStrategy string `opt:"wait_strategy" default:"workloads" choices:"workloads,all"`
	// Whether to stop waiting once a Deployment's progress deadline has passed, or a pod has an image name that can never be valid.
	//kubego:added 0.3.0
	WaitFailFast bool `opt:"wait_fail_fast" default:"false"`
	// How many lines from the end of a failing container's log a failed wait adds to `msg` and `diagnostics`, up to 1000.
	// In a crash loop they are of its previous run. Logs may hold secrets, so the default is none.
	//kubego:added 0.3.0
	LogLines int `opt:"log_lines" default:"0"`
}

// Waiter waits for objects.
type Waiter struct {
	Client *kube.Client
	// Timeout covers one call. Sleep is the pause between reads where a watch is refused.
	Timeout, Sleep time.Duration
	// Enabled says that the user asked to wait, and Together that the strategy is "all".
	Enabled, Together bool
	// Recorder, if set, gets the pods of the Jobs and Pods that are awaited, for a caller who wants their logs afterwards.
	Recorder *podlog.Recorder

	condition Condition
	fields    []fieldTest
	failFast  bool
	logLines  int
	task      *ansible.Task
}

// Waiter checks the options, which is best done before anything is written.
func (o Options) Waiter(task *ansible.Task, client *kube.Client) (*Waiter, error) {
	if o.WaitTimeout < 0 || o.WaitSleep < 0 {
		return nil, errors.New("wait_timeout and wait_sleep may not be negative")
	}
	if o.LogLines < 0 || o.LogLines > maxLogLines {
		return nil, fmt.Errorf("log_lines must be from 0 to %d, got: %d; k8s_log reads more", maxLogLines, o.LogLines)
	}
	seconds := func(n int) time.Duration { return time.Duration(min(n, 1<<30)) * time.Second }
	waiter := &Waiter{
		Client: client, Timeout: seconds(o.WaitTimeout), Sleep: seconds(o.WaitSleep), condition: o.WaitCondition, task: task,
		Enabled: o.Wait || len(o.WaitFor) > 0 && !task.Given("wait"), failFast: o.WaitFailFast, logLines: o.LogLines,
	}
	waiter.Together = waiter.Enabled && o.WaitStrategy == "all"
	if o.WaitCondition.Type != "" && !waiter.Enabled && !task.Given("wait") {
		task.Warn("wait_condition has no effect without wait: true.")
	}
	for _, field := range o.WaitFor {
		test, err := field.compile()
		if err != nil {
			return nil, err
		}
		waiter.fields = append(waiter.fields, test)
	}
	return waiter, nil
}

// Targets returns what the options ask to await for an object that was just written.
func (w *Waiter) Targets(ref kube.Ref, object *kube.Object) []*Target {
	targets := []*Target{{Ref: ref, Object: object, Rule: w.rule(ref.Resource)}}
	if w.Together && ref.Is("", "Namespace") {
		targets = append(targets, &Target{Ref: kube.ServiceAccounts.Ref(ref.Name, "default"), Rule: exists})
	}
	return targets
}

// WarnOfUnusedFields tells of each wait_for item whose kind is none of the task's, as after a typo.
func (w *Waiter) WarnOfUnusedFields(resources ...kube.Resource) {
	for _, field := range w.fields {
		if w.Enabled && len(resources) > 0 && !slices.ContainsFunc(resources, field.AppliesTo) {
			w.task.Warn("wait_for: no object is of kind %s, so %s was not awaited.", field.Kind, field.JSONPath)
		}
	}
}

func (w *Waiter) rule(resource kube.Resource) Rule {
	var asked []Rule
	if w.condition.Type != "" {
		asked = append(asked, w.condition.rule)
	}
	for _, field := range w.fields {
		if field.AppliesTo(resource) {
			asked = append(asked, field.rule)
		}
	}
	switch {
	case asked != nil:
		return allOf(slices.Clip(asked))
	case w.Together:
		return Everything
	}
	return Workload
}

// allOf gives up early on a Job or Pod that has failed, unless that is what was asked for.
func allOf(rules []Rule) Rule {
	return func(object *kube.Object) Verdict {
		for _, rule := range rules {
			if verdict := rule(object); verdict.State != Ready {
				if own := Workload(object); own.State == Failed {
					return own
				}
				return verdict
			}
		}
		return ready
	}
}
