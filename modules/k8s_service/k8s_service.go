// Package k8sservice creates, changes and deletes a Service.
//
// A shorthand for `k8s` with a Service. `type`, `ports` and `selector` are laid over the definition,
// if there is one; what neither gives is left as it is, unless `force` or `apply` is set.
//
//kubego:added 0.1.0
package k8sservice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/reconcile"
)

// Module is k8s_service.
var Module = ansible.Define(ansible.Spec{
	Name: "k8s_service", Group: "k8s", Diff: true,
	Rules: ansible.Rules{MutuallyExclusive: [][]string{{"resource_definition", "src"}}},
}, run)

var services = kube.Resource{Version: "v1", Kind: "Service", Plural: "services", Namespaced: true}

type options struct {
	// The Service's name. It wins over the definition's.
	Name string `opt:"name,required"`
	// Its namespace. It wins over the definition's.
	Namespace string `opt:"namespace,required"`
	// Whether the Service should exist.
	State string `opt:"state" default:"present" choices:"present,absent"`
	// How it is exposed.
	Type string `opt:"type" choices:"NodePort,ClusterIP,LoadBalancer,ExternalName"`
	// Its ports, as in `spec.ports`. They take the place of the definition's.
	Ports []map[string]any `opt:"ports"`
	// The labels of the pods that it leads to. They are added to the definition's.
	Selector map[string]any `opt:"selector"`
	manifest.Source
	// Whether to replace an existing Service rather than patch it.
	Force bool `opt:"force" default:"false"`
	// Whether to merge as `kubectl apply` does, which also removes what the previous apply set and this one omits.
	Apply bool `opt:"apply" default:"false"`
	// The kinds of patch to try, in order. By default a strategic merge, which adds ports, then a plain merge
	// if that only renumbers them. `merge` alone replaces them. `json` is passed over with a warning.
	MergeType []string `opt:"merge_type" choices:"json,merge,strategic-merge"`
	reconcile.Patience
	kube.Connection
}

type result struct {
	// What was done: `create`, `update`, `replace`, `apply` or `delete`.
	//kubego:returned success
	//kubego:sample create
	Method reconcile.Method `json:"method,omitempty"`
	// The Service as the server has it, or the answer to a delete.
	//kubego:sample {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {ports: [{port: 80}]}}
	Result map[string]any `json:"result"`
	// In diff mode, `before` and `after` with only what differs.
	//kubego:returned in diff mode
	Diff map[string]any `json:"diff,omitzero"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	desired, err := o.service(ctx, task, client)
	if err != nil {
		return nil, err
	}
	ref, out := services.Ref(o.Namespace, o.Name), &result{Result: map[string]any{}}
	if desired.Vaulted {
		kube.HideValues(task, ref)
	}
	var outcome reconcile.Outcome
	if o.State == "absent" {
		outcome, err = reconcile.Absent(ctx, client, ref, nil, metav1.DeleteOptions{})
	} else {
		how := o.writeOptions(task)
		if how.Waiter, err = o.Waiter(task, client); err != nil {
			return nil, err
		}
		outcome, err = reconcile.New(client, how).Present(ctx, ref, desired.Unstructured)
	}
	outcome.Record(task, nil)
	if err != nil {
		return nil, err
	}
	if o.State == "present" {
		outcome.WarnOfDropped(task, reconcile.Expectation{Definition: desired.Object, Saved: desired.IsSaved()})
	}
	if object := cmp.Or(outcome.Response, outcome.After); object != nil {
		out.Result = object.Object
	}
	out.Method = outcome.Method
	if task.DiffMode && o.State == "present" {
		out.Diff = map[string]any{}
	}
	return out, nil
}

func (o *options) writeOptions(task *ansible.Task) reconcile.Options {
	types := slices.DeleteFunc(slices.Clone(o.MergeType), func(name string) bool { return name == "json" })
	if len(types) < len(o.MergeType) {
		task.Warn("merge_type json is passed over: a definition is not a JSON patch. For one, use k8s_json_patch.")
	}
	if o.Apply && len(types) > 0 {
		task.Warn("merge_type has no effect with apply.")
	}
	if o.Apply && o.Force {
		task.Warn("force has no effect with apply: true.")
	}
	return reconcile.Options{MergeTypes: types, Force: o.Force, Apply: o.Apply}
}

func (o *options) service(ctx context.Context, task *ansible.Task, client *kube.Client) (*manifest.Document, error) {
	if o.Name == "" || o.Namespace == "" {
		return nil, errors.New("name and namespace may not be empty")
	}
	documents, err := o.Load(ctx, task, manifest.Download{Timeout: client.RequestTimeout, ValidateCerts: o.ValidateCerts})
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		documents = manifest.Blank()
	}
	if documents, err = (manifest.Defaults{APIVersion: "v1", Kind: services.Kind}).Complete(documents); err != nil {
		return nil, err
	}
	if len(documents) != 1 || documents[0].GetKind() != services.Kind || documents[0].GetAPIVersion() != "v1" {
		return nil, errors.New("the definition must be one Service of API version v1; for anything else use the k8s module")
	}
	service := documents[0]
	service.SetName(o.Name)
	spec, ok := service.Object["spec"].(map[string]any)
	if !ok && service.Object["spec"] != nil {
		return nil, fmt.Errorf("%s: spec must be a dictionary", service.Origin)
	}
	if service.HasAmbiguous() {
		schema, err := client.Schema(ctx, services)
		if err != nil {
			return nil, err
		}
		service.Disambiguate(schema.TypesAt)
	}
	service.Object["spec"] = o.layOver(spec)
	return &service, nil
}

func (o *options) layOver(defined map[string]any) map[string]any {
	spec := map[string]any{}
	maps.Copy(spec, defined)
	if o.Type != "" {
		spec["type"] = o.Type
	}
	if o.Ports != nil {
		spec["ports"] = o.Ports
	}
	if o.Selector != nil {
		selector := map[string]any{}
		maps.Copy(selector, nested.Map(defined, "selector"))
		maps.Copy(selector, o.Selector)
		spec["selector"] = selector
	}
	return spec
}
