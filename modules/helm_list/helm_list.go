// Package helmlist lists Helm releases.
//
// Returns the releases of a namespace or of the cluster, by state and label, as `helm list` does. It returns
// no values, and never changes anything.
//
//kubego:added 0.4.0
package helmlist

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm_list.
var Module = ansible.Define(ansible.Spec{Name: "helm_list", Group: "helm", Rules: ansible.Rules{MutuallyExclusive: helm.Exclusive()}}, run)

type options struct {
	// The namespace to look in. Without it, all of them.
	ReleaseNamespace string `opt:"release_namespace" aliases:"namespace"`
	// The states to list: `all`, `deployed`, `failed`, `pending`, `superseded`, `uninstalled` or `uninstalling`.
	// Without any, `deployed` and `failed`. `superseded` alone gives each release's newest superseded revision.
	ReleaseState []string `opt:"release_state" default:"[]"`
	// Label selectors that a release must all match, such as `team=shop`. Helm's own labels `name`, `status` and `version` work too.
	LabelSelectors []string `opt:"label_selectors" default:"[]"`
	helm.Connection
}

type result struct {
	// The releases, sorted by name and then by namespace.
	//kubego:sample [{name: web, namespace: shop, chart: web-1.2.0, revision: "2", status: deployed}]
	Releases []helm.Listed `json:"releases"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	if err := helm.CheckStates(o.ReleaseState); err != nil {
		return nil, err
	}
	releases, err := o.List(ctx, task, o.ReleaseNamespace, o.ReleaseState, o.LabelSelectors)
	if err != nil {
		return nil, err
	}
	return &result{releases}, nil
}
