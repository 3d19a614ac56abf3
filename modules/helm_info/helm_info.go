// Package helminfo reads a Helm release.
//
// Returns a release's newest revision with its values, objects, hooks and notes, and its history if asked. It never changes anything.
//
//kubego:added 0.1.0
package helminfo

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm_info.
var Module = ansible.Define(ansible.Spec{Name: "helm_info", Group: "helm", Sensitive: true, Rules: ansible.Rules{MutuallyExclusive: helm.Exclusive()}}, run)

type options struct {
	helm.Release
	// The states in which the release counts as found: `all`, `deployed`, `failed`, `pending`, `superseded`,
	// `uninstalled` or `uninstalling`. Without any, `deployed` and `failed`.
	ReleaseState []string `opt:"release_state" default:"[]"`
	// Whether to return the chart's default values too, and not only those that were supplied.
	GetAllValues bool `opt:"get_all_values" default:"false"`
	// Whether to return `history` too.
	//kubego:added 0.4.0
	History bool `opt:"history" default:"false"`
}

type result struct {
	// The release. The key is missing if there is none in those states.
	//kubego:returned when there is a release
	//kubego:sample {name: web, namespace: shop, chart: web-1.2.0, revision: "2", status: deployed, values: {replicas: 3}}
	Status *helm.Details `json:"status,omitempty"`
	// The revisions, oldest first, whatever `release_state` says. Returned with `history`, and empty if there is no release.
	//kubego:returned with `history`
	//kubego:sample [{revision: 1, chart: web-1.2.0, status: deployed, description: Install complete}]
	//kubego:added 0.4.0
	History []helm.Revision `json:"history,omitzero"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (_ *result, err error) {
	if err := helm.CheckStates(o.ReleaseState); err != nil {
		return nil, err
	}
	found := &result{}
	if o.History {
		found.Status, found.History, err = o.ReadWithHistory(ctx, task, o.ReleaseState, o.GetAllValues)
	} else {
		found.Status, err = o.Read(ctx, task, o.ReleaseState, o.GetAllValues)
	}
	return found, new(helm.Outcome).Finish(task, err)
}
