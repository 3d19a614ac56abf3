// Package helm installs, upgrades and uninstalls a Helm release.
//
// A release gets a new revision when its chart (subcharts too), its values or its rendered manifest
// differ from the deployed ones, when its last revision failed, or with `force`. Templates that
// render differently each time, such as random passwords, do not count by themselves. Releases are
// stored as the `helm` program stores them, and neither it nor a diff plugin is needed.
//
//kubego:added 0.1.0
package helm

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm.
var Module = ansible.Define(ansible.Spec{Name: "helm", Group: "helm", Sensitive: true, Diff: true, Rules: ansible.Rules{
	RequiredIf: []ansible.RequiredIf{
		{Option: "release_state", Value: "present", Requires: []string{"release_name", "chart_ref"}},
		{Option: "release_state", Value: "absent", Requires: []string{"release_name"}},
	},
	MutuallyExclusive: append([][]string{{"context", "ca_cert"}}, helm.Conflicts("")...),
}}, run)

type options struct {
	helm.Release
	helm.Options
}

func run(ctx context.Context, task *ansible.Task, o *options) (*helm.Report, error) {
	return o.Converge(ctx, task, o.Options)
}
