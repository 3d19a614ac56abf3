// Package helmreleases installs, upgrades and uninstalls many Helm releases side by side.
//
// Each release is treated as by `helm`, and starts once those that it `needs` are done. Options beside the list
// are defaults for each. All charts are loaded before the first write. After a failure the releases that need the failed one
// are skipped, the others finish, and nothing is uninstalled.
//
//kubego:added 0.6.0
package helmreleases

import (
	"context"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm_releases.
var Module = ansible.Define(ansible.Spec{Name: "helm_releases", Group: "helm", Diff: true, Rules: ansible.Rules{
	MutuallyExclusive: append([][]string{{"context", "ca_cert"}}, helm.Conflicts("releases.")...),
}}, run)

type options struct{ helm.Releases }

func run(ctx context.Context, task *ansible.Task, o *options) (*helm.ReleasesReport, error) {
	return o.Converge(ctx, task)
}
