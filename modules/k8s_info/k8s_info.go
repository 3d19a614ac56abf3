// Package k8sinfo reads objects from a Kubernetes cluster.
//
// Returns one object by name, or all of a kind that match the selectors, and can wait until they
// are ready. It never changes anything.
//
//kubego:added 0.1.0
package k8sinfo

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"kubego/internal/nested"
	"kubego/module_utils/ansible"
	"kubego/module_utils/diff"
	"kubego/module_utils/kube"
	"kubego/module_utils/wait"
)

// Module is k8s_info.
var Module = ansible.Define(ansible.Spec{Name: "k8s_info", Group: "k8s"}, run)

type options struct {
	// The kind, or its plural, singular or short name.
	Kind string `opt:"kind,required"`
	// The API version. With `v1`, a kind that the core group lacks is looked for in every group.
	APIVersion string `opt:"api_version" aliases:"api,version" default:"v1"`
	// The object's name. The selectors do not apply to an object read by name.
	Name string `opt:"name"`
	// The namespace. Without it, all namespaces are searched.
	Namespace string `opt:"namespace"`
	// Label selectors that must all hold, such as `app=web` or `tier in (a, b)`.
	LabelSelectors []string `opt:"label_selectors" default:"[]"`
	// Field selectors that must all hold, such as `status.phase=Running`.
	FieldSelectors []string `opt:"field_selectors" default:"[]"`
	// Fields to cut from each object, written `a.b`, `a[0].b` or `a[key.with/dots]`.
	HiddenFields []string `opt:"hidden_fields"`
	// Whether to return only each object's `apiVersion`, `kind` and `metadata`.
	MetadataOnly bool `opt:"metadata_only" default:"false"`
	// Whether each Secret also gets `stringData`, with those values of its `data` that are UTF-8 text, decoded.
	// They are as secret as `data`, and a key that `hidden_fields` cuts from it is left out.
	//kubego:added 0.6.0
	DecodeSecrets bool `opt:"decode_secrets" default:"false"`
	wait.Options
	kube.Connection
}

type result struct {
	// The objects, each with its `apiVersion` and `kind`. Empty if nothing matches, even after a wait.
	//kubego:sample [{apiVersion: v1, kind: Pod, metadata: {name: web-0, namespace: shop}, status: {phase: Running}}]
	Resources []map[string]any `json:"resources"`
	// Whether the cluster serves the kind. An unknown kind is not a failure.
	//kubego:sample true
	APIFound bool `json:"api_found"`
	// Why the kind was not found.
	//kubego:returned on failure, or when `api_found` is false
	Msg string `json:"msg,omitempty"`
	wait.Report
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	hidden, err := diff.ParseHidden(o.HiddenFields)
	if err != nil {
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
	out := &result{Resources: []map[string]any{}}
	resource, err := client.Find(ctx, o.APIVersion, o.Kind)
	if kube.IsUnknownKind(err) {
		out.Msg = fmt.Sprintf("Failed to find API for resource with apiVersion %q and kind %q", o.APIVersion, o.Kind)
		return out, nil
	} else if err != nil {
		return nil, err
	}
	out.APIFound = true
	ref := resource.Ref(o.Namespace, o.Name)
	objects, err := o.readOrPredict(ctx, task, waiter, ref)
	if objects == nil && err != nil {
		// An empty list would let `until: found.resources | length == 0` pass on a failure.
		return nil, err
	}
	for _, object := range objects {
		fields := o.fieldsOf(resource, object)
		if o.DecodeSecrets && !o.MetadataOnly && resource.Is("", "Secret") {
			fields = nested.With(fields, textValues(hidden.Cut(fields)), "stringData")
		}
		out.Resources = append(out.Resources, hidden.Shown(fields, err))
	}
	return out, err
}

// textValues decodes a Secret's data, and leaves out what is not text.
func textValues(secret map[string]any) map[string]any {
	texts := map[string]any{}
	for key, encoded := range nested.Map(secret, "data") {
		if value, err := base64.StdEncoding.DecodeString(nested.Get[string](encoded)); err == nil && utf8.Valid(value) {
			texts[key] = string(value)
		}
	}
	return texts
}

// readOrPredict does not wait for what only an earlier task of a --check run would have written, or brought about.
func (o *options) readOrPredict(ctx context.Context, task *ansible.Task, waiter *wait.Waiter, ref kube.Ref) ([]*kube.Object, error) {
	if !task.CheckMode || !task.InPreview() {
		return o.read(ctx, waiter, ref)
	}
	client := waiter.Client
	objects, err := o.read(ctx, &wait.Waiter{Client: client}, ref)
	cause := ""
	if err == nil && (len(objects) == 0 || waiter.Enabled) {
		cause = client.WouldComeFrom(ref, o.LabelSelectors)
	}
	for _, object := range objects {
		if written, _ := client.IsPredicted(ref.RefOf(object)); written && waiter.Enabled {
			cause = ref.RefOf(object).String()
		}
	}
	if cause != "" {
		client.WarnOfNoWait(ref, cause)
	} else if waiter.Enabled {
		return o.read(ctx, waiter, ref)
	}
	return objects, err
}

// fieldsOf applies metadata_only. The server gives a list of metadata the kind PartialObjectMetadata.
func (o *options) fieldsOf(resource kube.Resource, object *kube.Object) map[string]any {
	if !o.MetadataOnly {
		return object.Object
	}
	return map[string]any{"apiVersion": resource.APIVersion(), "kind": resource.Kind, "metadata": object.Object["metadata"]}
}

func (o *options) read(ctx context.Context, waiter *wait.Waiter, ref kube.Ref) (objects []*kube.Object, err error) {
	var selector kube.Selector
	if ref.Name == "" {
		selector = kube.Selector{Labels: o.LabelSelectors, Fields: o.FieldSelectors}
	}
	started := time.Now()
	switch {
	case waiter.Enabled:
		objects, err = waiter.AwaitMatches(ctx, ref, selector)
		if _, unready := errors.AsType[*wait.Error](err); unready {
			return objects, fmt.Errorf("Failed to gather information about %s(s) even after waiting for %d seconds: %w",
				ref.Kind, int(time.Since(started).Seconds()), err)
		}
	case ref.Name != "" && (ref.Namespace != "" || !ref.Namespaced):
		var object *kube.Object
		object, err = waiter.Client.GetIfExists(ctx, ref)
		if object != nil {
			objects = append(objects, object)
		}
	default:
		selector.MetadataOnly = o.MetadataOnly
		objects, _, err = waiter.Client.List(ctx, ref, selector)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", ref, err)
	}
	return objects, nil
}
