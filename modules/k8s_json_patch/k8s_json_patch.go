// Package k8sjsonpatch applies a JSON patch to an object.
//
// The patch is a list of operations as in RFC 6902, which take effect together or not at all. The task
// is changed if the object is. One that appends to a list does so on each run, but never twice in one.
//
//kubego:added 0.1.0
package k8sjsonpatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Module is k8s_json_patch.
var Module = ansible.Define(ansible.Spec{Name: "k8s_json_patch", Group: "k8s", Diff: true}, run)

type options struct {
	// The kind, or its plural, singular or short name.
	Kind string `opt:"kind,required"`
	// The API version. With `v1`, a kind that the core group lacks is looked for in every group.
	APIVersion string `opt:"api_version" aliases:"api,version" default:"v1"`
	// The object's name.
	Name string `opt:"name,required"`
	// The namespace. Without it, the context's.
	Namespace string `opt:"namespace"`
	// The operations, each with `op` and `path`, and `value` or `from` as its `op` needs.
	Patch []map[string]any `opt:"patch,required,private"`
	// Patches through this subresource: `status`, a CertificateSigningRequest's `approval`, or a Pod's `resize` or
	// `ephemeralcontainers`. Paths still start at the top of the object.
	//kubego:added 0.4.0
	Subresource string `opt:"subresource" choices:"status,approval,resize,ephemeralcontainers"`
	// Fields to cut from the result and the diff, written `a.b`, `a[0].b` or `a[key.with/dots]`.
	// A write to them counts as a change, unless `metadata.managedFields` is hidden too.
	HiddenFields []string `opt:"hidden_fields" default:"[]"`
	wait.Options
	kube.Connection
}

type result struct {
	// The object, as it is after the patch and any wait.
	//kubego:returned success
	//kubego:sample {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {colour: green}}
	Result map[string]any `json:"result,omitempty"`
	// The seconds spent waiting.
	//kubego:returned with `wait`
	Duration *int `json:"duration,omitempty"`
	// In diff mode, `before` and `after` with only what differs.
	//kubego:returned in diff mode
	Diff map[string]any `json:"diff,omitzero"`
	// The HTTP status of a refused request.
	//kubego:returned when the server refuses the patch
	//kubego:sample 422
	Status int `json:"status,omitempty"`
	// The same as `status`.
	//kubego:returned when the server refuses the patch
	Error int `json:"error,omitempty"`
	wait.Report
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	hidden, err := diff.ParseHidden(o.HiddenFields)
	if err = errors.Join(err, checkOperations(o.Patch)); err != nil {
		return nil, err
	}
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	waiter, err := o.Waiter(task, client)
	if err != nil {
		return nil, err
	}
	resource, err := client.Find(ctx, o.APIVersion, o.Kind)
	if err != nil {
		return nil, err
	}
	ref := resource.Ref(cmp.Or(o.Namespace, client.Namespace), o.Name)
	if ref.Is("", "Secret") {
		concealValues(task, o.Patch)
	}
	if err := reconcile.CheckSubresource(ref, o.Subresource); err != nil {
		return nil, err
	}
	outcome, err := send(ctx, client, ref, o.Subresource, hidden, o.Patch)
	outcome.Record(task, hidden)
	if err != nil {
		return &result{Status: kube.StatusCode(err), Error: kube.StatusCode(err)}, err
	}
	outcome.WarnOfDroppedEdits(task, applyLocally(outcome.Before, o.Patch))
	out, object := &result{}, outcome.After
	if task.DiffMode {
		out.Diff = map[string]any{}
	}
	if waiter.Enabled && !task.CheckMode {
		started, targets := time.Now(), waiter.Targets(ref, object)
		err = waiter.Await(ctx, targets...)
		object, out.Duration = targets[0].Object, new(int(time.Since(started).Seconds()))
	}
	out.Result = hidden.Shown(object.Object, err)
	return out, err
}

// send repeats a patch after a fault only while the object still has the version that it was pinned to,
// which proves that it did not land.
func send(ctx context.Context, client *kube.Client, ref kube.Ref, subresource string, hidden diff.Hidden, operations []map[string]any) (reconcile.Outcome, error) {
	var fault error
	pinned, unsure := "", false
	outcome, err := reconcile.Edit(ctx, client, ref, hidden, func(live *kube.Object) (*kube.Object, error) {
		if live == nil {
			_, err := client.Get(ctx, ref)
			return nil, fmt.Errorf("%s %s: Failed to retrieve requested object: %w", ref.Kind, ref.Name, cmp.Or(err, errors.New("not found")))
		}
		unsure = fault != nil && live.GetResourceVersion() != pinned
		if unsure {
			return nil, reconcile.Final(fmt.Errorf("%s may have been patched, and a JSON patch is not safe to repeat: %w", ref, fault))
		}
		patch := operations
		pinned = live.GetResourceVersion()
		if pinned != "" {
			patch = slices.Concat([]map[string]any{{"op": "replace", "path": "/metadata/resourceVersion", "value": pinned}}, operations)
		}
		after, err := client.Patch(ctx, ref.Sub(subresource), types.JSONPatchType, patch, kube.WriteOptions{})
		if kube.IsTransient(err) && !client.IsDryRun() {
			fault = err
			if pinned == "" {
				err = reconcile.Final(err)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("Failed to patch existing object: %s: %s%w", ref, failingOperation(live, operations, kube.StatusCode(err)), err)
		}
		return after, nil
	})
	outcome.Changed, outcome.Subresource = outcome.Changed || unsure, subresource
	return outcome, err
}
