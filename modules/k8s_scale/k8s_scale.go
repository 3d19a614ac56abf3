// Package k8sscale sets the number of replicas of a workload.
//
// Scales anything that has a scale subresource, custom resources too, and sets a Job's parallelism.
// Objects are picked by name, by selector or by their definitions. It waits for the replicas by default.
//
//kubego:added 0.1.0
package k8sscale

import (
	"context"
	"errors"
	"fmt"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// Module is k8s_scale.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_scale", Group: "k8s", Diff: true,
	Rules: ansible.Rules{MutuallyExclusive: [][]string{{"resource_definition", "src"}}},
}, run)

type result struct {
	entry
	// For several objects, a list whose items have the keys shown here.
	//kubego:returned for several objects
	Results []*entry `json:"results,omitempty"`
	// With `continue_on_error`, the failures.
	//kubego:returned with `continue_on_error`, on failure
	Errors []failure `json:"errors,omitempty"`
	wait.Report
}

type entry struct {
	// Whether the number was changed.
	//kubego:returned always
	Changed bool `json:"changed"`
	// The object, as it is after the change and any wait. Empty if nothing matched, or a precondition did not hold.
	//kubego:returned for one object
	//kubego:sample {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 3}}
	Result map[string]any `json:"result,omitzero"`
	// The seconds spent waiting.
	//kubego:returned with `wait`
	Duration *int `json:"duration,omitempty"`
	// In diff mode, the number `before` and `after`.
	//kubego:returned in diff mode
	Diff any `json:"diff,omitempty"`

	target *wait.Target
}

type failure struct {
	// What went wrong.
	Error string `json:"error"`
	// Always true.
	Failed bool `json:"failed"`
}

type scaler struct {
	*options
	task   *ansible.Task
	client *kube.Client
	waiter *wait.Waiter
}

func run(ctx context.Context, task *ansible.Task, o *options) (_ *result, err error) {
	if o.Replicas < 0 {
		return nil, errors.New("replicas may not be negative")
	}
	s := &scaler{options: o, task: task}
	if s.client, err = kube.Connect(task, o.Connection); err != nil {
		return nil, err
	}
	if s.waiter, err = wait.Options(o.waiting).Waiter(task, s.client); err != nil {
		return nil, err
	}
	refs, err := o.refs(ctx, task, s.client)
	if err != nil {
		return nil, err
	}
	out := &result{}
	if len(refs) > 1 {
		return out, s.scaleAll(ctx, refs, out, o.ContinueOnError)
	}
	err = s.scaleAll(ctx, refs, out, false)
	out.entry = *s.emptyEntry()
	if len(out.Results) == 1 && out.Results[0].Result != nil {
		out.entry = *out.Results[0]
	}
	out.Results = nil
	return out, err
}

func (s *scaler) emptyEntry() *entry {
	item := &entry{Result: map[string]any{}}
	if s.Wait {
		item.Duration = new(0)
	}
	if s.task.DiffMode {
		item.Diff = map[string]any{}
	}
	return item
}

func (s *scaler) scaleAll(ctx context.Context, refs []kube.Ref, out *result, continueOnError bool) error {
	tolerate := func(err error) error {
		if err == nil || !continueOnError || ctx.Err() != nil {
			return err
		}
		s.task.Warn("%s", err)
		if s.task.CheckMode {
			s.task.SetChangesIncomplete()
		}
		out.Errors = append(out.Errors, failure{Error: s.task.Scrub(err.Error()), Failed: true})
		if unready, ok := errors.AsType[*wait.Error](err); ok {
			out.Diagnostics = unready.MaskedDiagnostics()
		}
		return nil
	}
	for _, ref := range refs {
		item, err := s.scale(ctx, ref)
		if item != nil {
			out.Results = append(out.Results, item)
		}
		if err := tolerate(err); err != nil {
			return err
		}
	}
	return tolerate(s.await(ctx, out.Results))
}

func (s *scaler) await(ctx context.Context, items []*entry) error {
	var targets []*wait.Target
	for _, item := range items {
		if item.target != nil {
			targets = append(targets, item.target)
		}
	}
	started := time.Now()
	err := s.waiter.Await(ctx, targets...)
	for _, item := range items {
		if item.target == nil {
			continue
		}
		item.Result, item.Duration = item.target.Object.Object, new(int(time.Since(started).Seconds()))
		// A custom resource is judged by its scale, which may be newer than the object that the wait last saw.
		if err == nil && !isBuiltIn(item.target.Ref) {
			if latest, err := s.client.Get(ctx, item.target.Ref); err == nil {
				item.Result = latest.Object
			}
		}
	}
	if unready, ok := errors.AsType[*wait.Error](err); ok && unready.TimedOut {
		return fmt.Errorf("Resource scaling timed out: %w", err)
	}
	return err
}
