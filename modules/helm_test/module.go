// Package helmtest runs a Helm release's tests.
//
// Runs the test hooks of the newest revision, as `helm test` does, and returns each one's result and log.
// The task fails at the first test that does. It is changed if any ran, and is skipped in check mode.
//
//kubego:added 0.4.0
package helmtest

import (
	"context"
	"fmt"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm_test. Go would take a file of that name for a test.
var Module = ansible.Define(ansible.Spec{
	Name: "helm_test", Group: "helm", Sensitive: true, SkipInCheckMode: true, Rules: ansible.Rules{MutuallyExclusive: helm.Exclusive()},
}, run)

type options struct {
	helm.Release
	// How long each test may take, such as `90s` or `10m`; 5 minutes when unset.
	Timeout string `opt:"timeout"`
	// Whether to fail a test at once if its pod has an image name that can never be valid.
	WaitFailFast bool `opt:"wait_fail_fast" default:"false"`
	// How many lines from the end of each container's log to return, or 0 for none. They may hold 1 MiB.
	LogLines int `opt:"log_lines" default:"1000"`
}

func run(ctx context.Context, task *ansible.Task, o *options) (*helm.TestReport, error) {
	if o.LogLines < 0 {
		return nil, fmt.Errorf("log_lines cannot be negative, got: %d", o.LogLines)
	}
	timeout, err := helm.ParseTimeout(o.Timeout)
	if err != nil {
		return nil, err
	}
	return o.Test(ctx, task, helm.Pace{Timeout: timeout, FailFast: o.WaitFailFast, LogLines: o.LogLines})
}
