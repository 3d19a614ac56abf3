package k8sscale

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/kube"
	"kubego/module_utils/manifest"
	"kubego/module_utils/wait"
	"kubego/module_utils/workload"
)

type options struct {
	// The number of replicas, or for a Job the number of pods that run at once.
	Replicas int32 `opt:"replicas,required"`
	// The kind, or its plural or short name.
	Kind string `opt:"kind"`
	// The API version. With `v1`, a kind that the core group lacks is looked for in every group.
	APIVersion string `opt:"api_version" aliases:"api,version" default:"v1"`
	// The object's name. Without it, all that match `label_selectors` are scaled.
	Name string `opt:"name"`
	// The namespace. Without it, a name is looked for in the context's, and selectors in all.
	Namespace string `opt:"namespace"`
	// Label selectors that must all hold, such as `app=web`. They do not apply to an object picked by name.
	LabelSelectors []string `opt:"label_selectors" default:"[]"`
	manifest.Source
	// Scales only an object that has this many replicas. Any other is left alone, with a warning.
	CurrentReplicas *int64 `opt:"current_replicas"`
	// Scales only an object that has this `metadata.resourceVersion`. Any other is left alone, with a warning.
	ResourceVersion string `opt:"resource_version"`
	// Whether, among several objects, one that fails is noted under `errors` and the others are still scaled.
	ContinueOnError bool `opt:"continue_on_error" default:"false"`
	waiting
	kube.Connection
}

// waiting is wait.Options with the defaults of this module.
type waiting struct {
	// Whether to wait until there are just that many replicas, all ready. Pods that are shutting down do not
	// count. A custom resource must report that many in its scale status, and a Job is not awaited.
	Wait bool `opt:"wait" default:"true"`
	// Seconds to wait, for all objects together, before failing.
	WaitTimeout int `opt:"wait_timeout" default:"20"`
	// Seconds between reads, where the user may not watch.
	WaitSleep int `opt:"wait_sleep" default:"5"`
	// A status condition to wait for, in place of ready replicas.
	WaitCondition wait.Condition `opt:"wait_condition"`
	// Fields to wait for, in place of ready replicas. All must hold.
	WaitFor []wait.Field `opt:"wait_for"`
	// With `all`, a custom resource must also be ready by kstatus's conventions, and a Job must complete.
	WaitStrategy string `opt:"wait_strategy" default:"workloads" choices:"workloads,all"`
	// Whether to stop waiting once a Deployment's progress deadline has passed, or a pod has an image name that can never be valid.
	//kubego:added 0.3.0
	WaitFailFast bool `opt:"wait_fail_fast" default:"false"`
	// How many lines from the end of a failing container's log a failed wait adds to `msg` and `diagnostics`, up to 1000.
	// In a crash loop they are of its previous run. Logs may hold secrets, so the default is none.
	//kubego:added 0.3.0
	LogLines int `opt:"log_lines" default:"0"`
}

// refs returns each object once. Of a definition, only what names the object is used.
func (o *options) refs(ctx context.Context, task *ansible.Task, client *kube.Client) ([]kube.Ref, error) {
	documents, err := o.Load(ctx, task, manifest.Download{Timeout: client.RequestTimeout, ValidateCerts: o.ValidateCerts})
	if err != nil {
		return nil, err
	}
	if o.IsEmpty() {
		documents = manifest.Blank()
	}
	documents, err = manifest.Defaults{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: o.Namespace}.Complete(documents)
	if err != nil {
		return nil, err
	}
	var refs []kube.Ref
	seen := map[string]bool{}
	for _, document := range documents {
		resource, err := client.Find(ctx, document.GetAPIVersion(), document.GetKind())
		if err != nil {
			return nil, err
		}
		selection := workload.Selection{Name: document.GetName(), Namespace: document.GetNamespace(), LabelSelectors: o.LabelSelectors}
		picked, err := selection.Refs(ctx, task, client, resource)
		if err != nil {
			return nil, err
		}
		for _, ref := range picked {
			if key := ref.Group + " " + ref.String(); !seen[key] {
				refs, seen[key] = append(refs, ref), true
			}
		}
	}
	return refs, nil
}
