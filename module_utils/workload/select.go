// Package workload is what scaling, rolling out and rolling back share: picking the objects, changing
// each, and awaiting them together.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
)

// Selection is the options that pick workloads.
type Selection struct {
	// `Deployment`, `DaemonSet` or `StatefulSet`, or its plural or short name.
	Kind string `opt:"kind"`
	// The API version. `v1` finds `apps/v1` too.
	APIVersion string `opt:"api_version" aliases:"api,version" default:"v1"`
	// The workload's name. Without it, all that match the selectors are taken.
	Name string `opt:"name"`
	// The namespace. Without it, a name is looked for in the context's, and selectors in all.
	Namespace string `opt:"namespace"`
	// Label selectors that must all hold, such as `app=web`. They do not apply to a workload picked by name.
	LabelSelectors []string `opt:"label_selectors" default:"[]"`
	// Field selectors that must all hold. They do not apply to a workload picked by name.
	FieldSelectors []string `opt:"field_selectors" default:"[]"`
}

// Resource looks up the kind.
func (s Selection) Resource(ctx context.Context, client *kube.Client) (kube.Resource, error) {
	if s.Kind == "" {
		return kube.Resource{}, errors.New("missing required arguments: kind")
	}
	return client.Find(ctx, s.APIVersion, s.Kind)
}

// Refs returns the objects of a kind that are picked. One that is named may not exist.
func (s Selection) Refs(ctx context.Context, task *ansible.Task, client *kube.Client, resource kube.Resource) ([]kube.Ref, error) {
	if s.Name != "" {
		return []kube.Ref{resource.Ref(cmp.Or(s.Namespace, client.Namespace), s.Name)}, nil
	}
	all := resource.Ref(s.Namespace, "")
	if strings.Trim(strings.Join(slices.Concat(s.LabelSelectors, s.FieldSelectors), ""), ", \t\r\n") == "" {
		if all.Namespace == "" {
			return nil, fmt.Errorf("refusing to change every %s in the cluster: give a name, a namespace or label_selectors", resource.Kind)
		}
		// A variable that came out empty must not widen the task to the whole namespace.
		for _, option := range []string{"name", "label_selectors", "field_selectors", "resource_definition", "src"} {
			if task.Given(option) {
				return nil, fmt.Errorf("refusing to change every %s: %s picks none by name or label; if all are meant, leave it out", all, option)
			}
		}
	}
	objects, err := client.ListToWrite(ctx, all, kube.Selector{Labels: s.LabelSelectors, Fields: s.FieldSelectors, MetadataOnly: true})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", all, err)
	}
	refs := make([]kube.Ref, len(objects))
	for i, object := range objects {
		refs[i] = resource.RefOf(object)
	}
	return refs, nil
}
