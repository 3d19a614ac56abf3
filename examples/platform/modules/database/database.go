// Package database creates, changes or deletes a Database.
//
// A Database is a custom resource of `platform.example.com/v1`. With `wait`, the task ends when its condition `Ready` is true.
package database

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
	"kubego/module_utils/wait"
)

// Module is database.
var Module = ansible.Define(ansible.Spec{Name: "database", Group: "k8s", Diff: true, Rules: ansible.Rules{
	RequiredIf: []ansible.RequiredIf{{Option: "state", Value: "present", Requires: []string{"version"}}},
}}, run)

type options struct {
	// The Database's name.
	Name string `opt:"name,required"`
	// The namespace. Without it, the context's.
	Namespace string `opt:"namespace"`
	// The major version.
	Version int64 `opt:"version" choices:"16,17,18"`
	// The size of its volume.
	Storage ansible.Bytes `opt:"storage" default:"1GB" deprecatedaliases:"size=1.0.0"`
	// Whether it must exist.
	State string `opt:"state" default:"present" choices:"present,absent"`
	wait.Options
	kube.Connection
}

type result struct {
	// What the operator has reported.
	Status any `json:"status,omitempty"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	if o.Wait && o.WaitCondition.Type == "" && len(o.WaitFor) == 0 {
		o.WaitCondition.Type = "Ready"
	}
	waiter, err := o.Waiter(task, client)
	if err != nil {
		return nil, err
	}
	databases, err := client.Find(ctx, "platform.example.com/v1", "Database")
	if err != nil {
		return nil, err
	}
	ref := databases.Ref(cmp.Or(o.Namespace, client.Namespace), o.Name)
	// In check mode the client sends dry runs, so there is nothing to wait for.
	waits := waiter.Enabled && !task.CheckMode

	if o.State == "absent" {
		outcome, err := reconcile.Absent(ctx, client, ref, nil, metav1.DeleteOptions{})
		outcome.Record(task, nil)
		if err == nil && waits {
			err = waiter.Await(ctx, &wait.Target{Ref: ref, Object: outcome.Before})
		}
		return nil, err
	}

	desired := &kube.Object{Object: map[string]any{
		"metadata": map[string]any{"name": o.Name},
		"spec":     map[string]any{"version": o.Version, "storageBytes": int64(o.Storage)},
	}}
	outcome, err := reconcile.New(client, reconcile.Options{}).Present(ctx, ref, desired)
	// A write may have landed although it failed, so this comes first.
	outcome.Record(task, nil)
	if err != nil {
		return nil, err
	}
	targets := waiter.Targets(ref, outcome.After)
	if waits {
		err = waiter.Await(ctx, targets...)
	}
	return &result{Status: targets[0].Object.Object["status"]}, err
}
