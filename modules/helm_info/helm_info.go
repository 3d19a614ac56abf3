// Package helminfo reads a Helm release.
//
// Returns a release's newest revision with its values, objects, hooks and notes. It never changes anything.
package helminfo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm_info.
var Module = ansible.Define(ansible.Spec{Name: "helm_info", Group: "helm", CompatGroup: "helm", Rules: ansible.Rules{MutuallyExclusive: helm.Exclusive()}}, run)

type options struct {
	helm.Release
	// The states in which the release counts as found: `all`, `deployed`, `failed`, `pending`, `superseded`,
	// `uninstalled` or `uninstalling`. Without any, `deployed` and `failed`.
	ReleaseState []string `opt:"release_state" default:"[]"`
	// Whether to return the chart's default values too, and not only those that were supplied.
	GetAllValues bool `opt:"get_all_values" default:"false"`
}

type result struct {
	// The release. The key is missing if there is none in those states.
	Status *helm.Details `json:"status,omitempty"`
}

var states = []string{"all", "deployed", "failed", "pending", "superseded", "uninstalled", "uninstalling"}

func run(ctx context.Context, task *ansible.Task, o *options) (*result, error) {
	for _, state := range o.ReleaseState {
		if !slices.Contains(states, state) {
			return nil, fmt.Errorf("value of release_state must be one or more of: %s, got: %s", strings.Join(states, ", "), state)
		}
	}
	details, err := o.Read(ctx, task, o.ReleaseState, o.GetAllValues)
	return &result{details}, new(helm.Outcome).Finish(task, err)
}
