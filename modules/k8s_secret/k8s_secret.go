// Package k8ssecret builds a Secret from values, files, an env file and random text.
//
// As `kubectl create secret generic` does, but it also updates one: the Secret gets the keys given, and
// loses those that this module gave it before. Keys, labels and annotations that others wrote stay.
//
// The result, the diff and messages hold no value. To read one, use `k8s_info`.
//
//kubego:added 0.4.0
package k8ssecret

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/configdata"
	"kubego/module_utils/kube"
	"kubego/module_utils/reconcile"
)

// Module is k8s_secret.
var Module = ansible.Define(ansible.Spec{Name: "k8s_secret", Group: "k8s", Diff: true}, run)

const minLength, maxLength = 8, 4096

type options struct {
	configdata.Options
	// The type, such as `kubernetes.io/tls`, which cannot change later. Without it a new Secret is `Opaque`,
	// and an existing one keeps its type.
	Type string `opt:"type"`
	// Keys that get random letters and digits if they have no value yet, and otherwise keep the one they have.
	Generate []string `opt:"generate"`
	// How many characters a newly generated value has: 8 to 4096.
	GenerateLength int `opt:"generate_length" default:"32"`
	kube.Connection
}

type result struct {
	// What was done: `create`, `update` or `delete`.
	//kubego:returned success
	//kubego:sample update
	Method reconcile.Method `json:"method,omitempty"`
	// The keys that the Secret has, in order of name.
	//kubego:sample [password, username]
	DataKeys []string `json:"data_keys"`
	// The keys of `generate` that got their value in this run.
	//kubego:sample [password]
	Generated []string `json:"generated"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if o.GenerateLength < minLength || o.GenerateLength > maxLength {
		return nil, fmt.Errorf("generate_length must be from %d to %d, not %d", minLength, maxLength, o.GenerateLength)
	}
	target := configdata.Target{Resource: kube.Secrets, Type: o.Type, Generate: o.Generate, Length: o.GenerateLength}
	outcome, err := o.Converge(ctx, task, o.Connection, target)
	if err != nil {
		return nil, err
	}
	out := &result{Method: outcome.Method, DataKeys: []string{}, Generated: []string{}}
	if o.IsAbsent() {
		return out, nil
	}
	before, after := dataOf(outcome.Before), dataOf(outcome.After)
	for _, key := range slices.Sorted(maps.Keys(after)) {
		out.DataKeys = append(out.DataKeys, key)
		if slices.Contains(o.Generate, key) && before[key] != after[key] {
			out.Generated = append(out.Generated, key)
		}
	}
	return out, nil
}

func dataOf(secret *kube.Object) map[string]any {
	if secret == nil {
		return nil
	}
	return nested.Map(secret.Object, "data")
}
