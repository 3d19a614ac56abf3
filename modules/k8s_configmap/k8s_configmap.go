// Package k8sconfigmap builds a ConfigMap from values, files and an env file.
//
// As `kubectl create configmap` does, but it also updates one: the ConfigMap gets the keys given, and
// loses those that this module gave it before. Keys, labels and annotations that others wrote stay.
// A value that is not UTF-8 goes in `binaryData`.
//
//kubego:added 0.4.0
package k8sconfigmap

import (
	"cmp"
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/configdata"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Module is k8s_configmap.
var Module = ansible.Define(ansible.Spec{Name: "k8s_configmap", Group: "k8s", Diff: true}, run)

type options struct {
	configdata.Options
	kube.Connection
}

type result struct {
	// What was done: `create`, `update` or `delete`.
	//kubego:returned success
	//kubego:sample update
	Method reconcile.Method `json:"method,omitempty"`
	// The ConfigMap as the server has it, or the answer to a delete.
	//kubego:sample {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: shop}, data: {colour: green}}
	Result map[string]any `json:"result"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	outcome, err := o.Converge(ctx, task, o.Connection, configdata.Target{Resource: kube.ConfigMaps})
	if err != nil {
		return nil, err
	}
	out := &result{Method: outcome.Method, Result: map[string]any{}}
	if object := cmp.Or(outcome.Response, outcome.After); object != nil {
		out.Result = object.Object
	}
	return out, nil
}
