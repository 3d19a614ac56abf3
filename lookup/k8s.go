// Package lookup is the Go side of the k8s lookup and of the k8s_config_resource_name filter.
package lookup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
)

// K8s is the command behind the k8s lookup.
var K8s = ansible.Plugin("k8s-lookup", lookUp)

type options struct {
	// Asks about the cluster rather than for objects: its `version`, or the names of its `api_groups`.
	ClusterInfo string `opt:"cluster_info" choices:"version,api_groups"`
	// The kind, or its plural, singular or short name.
	Kind string `opt:"kind"`
	// The API version. With `v1`, a kind that the core group lacks is looked for in every group.
	APIVersion string `opt:"api_version" default:"v1"`
	// The object's name. The selectors do not apply to an object read by name.
	Name string `opt:"resource_name"`
	// The namespace. Without it a list spans all namespaces, and a name finds only a cluster-wide object.
	Namespace string `opt:"namespace"`
	// A label selector, such as `app=web,tier in (a, b)`, or a list of them.
	LabelSelector []string `opt:"label_selector"`
	// A field selector, such as `status.phase=Running`, or a list of them.
	FieldSelector []string `opt:"field_selector"`
	// An object, as a dictionary or YAML text, whose kind, API version, name and namespace replace those options.
	Definition any `opt:"resource_definition,private"`
	// A file or URL to read `resource_definition` from. The file may be vaulted.
	Src string `opt:"src,path"`
	kube.Connection
}

func lookUp(ctx context.Context, task *ansible.Task, o *options) ([]any, error) {
	client, err := kube.Connect(task, o.Connection)
	if err != nil {
		return nil, err
	}
	if o.ClusterInfo != "" {
		info, err := clusterInfo(ctx, client, o.ClusterInfo)
		if err != nil {
			return nil, fmt.Errorf("cannot read the cluster's %s: %w", o.ClusterInfo, err)
		}
		return []any{info}, nil
	}
	if err := o.applyDefinition(ctx, task, client); err != nil {
		return nil, err
	}
	if o.Kind == "" {
		return nil, errors.New("no Kind specified; set kind, resource_definition, src or cluster_info")
	}
	resource, err := client.Find(ctx, o.APIVersion, o.Kind)
	if kube.IsUnknownKind(err) {
		return nil, fmt.Errorf("No matches found for %s: %w", o.Kind, err)
	} else if err != nil {
		return nil, err
	}
	ref := resource.Ref(o.Namespace, o.Name)
	objects, err := o.read(ctx, task, client, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", ref, err)
	}
	found := make([]any, len(objects))
	for i, object := range objects {
		found[i] = object.Object
	}
	return found, nil
}

func (o *options) applyDefinition(ctx context.Context, task *ansible.Task, client *kube.Client) error {
	source := manifest.Source{Definition: o.Definition, Src: o.Src}
	if source.IsEmpty() {
		return nil
	}
	documents, err := source.Load(ctx, task, manifest.Download{Timeout: client.RequestTimeout, ValidateCerts: o.ValidateCerts})
	if err != nil {
		return err
	}
	documents, err = manifest.Defaults{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: o.Namespace}.Complete(documents)
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		return errors.New("the definition holds no object to look up")
	}
	first := documents[0]
	if len(documents) > 1 {
		task.Warn("Of %d objects only the first is looked up: %s.", len(documents), first.Origin)
	}
	o.APIVersion, o.Kind, o.Name, o.Namespace = first.GetAPIVersion(), first.GetKind(), first.GetName(), first.GetNamespace()
	return nil
}

func (o *options) read(ctx context.Context, task *ansible.Task, client *kube.Client, ref kube.Ref) ([]*kube.Object, error) {
	switch {
	case ref.Name == "":
		objects, _, err := client.List(ctx, ref, kube.Selector{Labels: o.LabelSelector, Fields: o.FieldSelector})
		return objects, err
	case ref.Namespaced && ref.Namespace == "":
		// A guess could hand the playbook another team's Secret.
		task.Warn("%s was not looked up, because it has no namespace. To search all, use field_selector='metadata.name=%s'.", ref, ref.Name)
		return nil, nil
	}
	object, err := client.GetIfExists(ctx, ref)
	if object == nil {
		return nil, err
	}
	return []*kube.Object{object}, nil
}

func clusterInfo(ctx context.Context, client *kube.Client, subject string) (any, error) {
	get := func(path string, answer any) error {
		data, err := client.Do(ctx, kube.Request{Path: path})
		if err != nil {
			return err
		}
		return json.Unmarshal(data, answer)
	}
	if subject == "version" {
		var version map[string]any
		err := get("/version", &version)
		return map[string]any{"kubernetes": version}, err
	}
	var list struct{ Groups []struct{ Name string } }
	err := get("/apis", &list)
	names := []string{""}
	for _, group := range list.Groups {
		names = append(names, group.Name)
	}
	return names, err
}
