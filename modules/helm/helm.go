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
	"cmp"
	"context"
	"errors"
	"maps"
	"strconv"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm.
var Module = ansible.Define(ansible.Spec{Name: "helm", Group: "helm", Sensitive: true, Diff: true, Rules: ansible.Rules{
	RequiredIf: []ansible.RequiredIf{
		{Option: "release_state", Value: "present", Requires: []string{"release_name", "chart_ref"}},
		{Option: "release_state", Value: "absent", Requires: []string{"release_name"}},
	},
	MutuallyExclusive: [][]string{
		{"context", "ca_cert"}, {"replace", "history_max"}, {"wait_timeout", "timeout"}, {"force", "server_side"}, {"force", "force_conflicts"},
	},
}}, run)

func run(ctx context.Context, task *ansible.Task, o *options) (report *helm.Report, err error) {
	input := helm.Input{Ref: o.ChartRef, Chart: o.Chart, Values: o.Values, Insecure: o.InsecureSkipTLSVerify}
	if err := o.readShellSyntax(task, &input); err != nil {
		return nil, err
	}
	if err := o.Hide(task, o.HiddenFields); err != nil {
		return nil, err
	}
	timeout, err := helm.ParseTimeout(cmp.Or(o.Timeout, o.WaitTimeout))
	if err != nil {
		return nil, err
	}
	pace := helm.Pace{Wait: o.Wait, NoHooks: o.DisableHook, Timeout: timeout, FailFast: o.WaitFailFast, LogLines: o.LogLines}
	flags := helm.Flags{"namespace": o.ReleaseNamespace, "wait": o.Wait, "no-hooks": o.DisableHook, "timeout": cmp.Or(o.Timeout, o.WaitTimeout)}
	if o.ReleaseState == "absent" {
		// Playbooks update the cache alone by uninstalling a release that does not exist.
		if o.UpdateRepoCache {
			if err := o.HomeFor(task, o.ReleaseNamespace, o.Downloads).Repositories.Refresh(ctx, func(string) bool { return true }); err != nil {
				return nil, err
			}
		}
		flags["keep-history"] = !o.Purge
		report, err = o.Uninstall(ctx, task, pace, o.Purge)
		report.Command = helm.CommandLine(flags, "uninstall", o.ReleaseName)
		return report, report.Finish(task, err)
	}
	deployment, err := o.deployment(task, input, pace)
	if err != nil {
		return nil, err
	}
	maps.Copy(flags, deploymentFlags(deployment))
	report, err = o.Deploy(ctx, task, deployment)
	report.Command = helm.CommandLine(flags, "upgrade", "-i", o.ReleaseName, o.ChartRef)
	return report, report.Finish(task, err)
}

// readShellSyntax covers the options that kubernetes.core splits as a shell would. chart_ref is not among them.
func (o *options) readShellSyntax(task *ansible.Task, input *helm.Input) error {
	split := map[string]*string{"timeout": &o.Timeout, "wait_timeout": &o.WaitTimeout}
	flags := map[string]any{"--wait": &o.Wait, "--timeout": &o.Timeout, "--no-hooks": &o.DisableHook}
	if o.ReleaseState == "absent" {
		return new(helm.Input).ReadShellSyntax(task, split, flags)
	}
	split["release_name"], split["post_renderer"] = &o.ReleaseName, &o.PostRenderer
	maps.Copy(flags, map[string]any{
		"--atomic": &o.Atomic, "--create-namespace": &o.CreateNamespace, "--force": &o.Force, "--post-renderer": &o.PostRenderer,
		"--skip-crds": &o.SkipCRDs, "--skip-schema-validation": &o.SkipSchemaValidation, "--take-ownership": &o.TakeOwnership,
		"--wait-for-jobs": &o.WaitForJobs,
	})
	return input.ReadShellSyntax(task, split, flags)
}

func (o *options) deployment(task *ansible.Task, input helm.Input, pace helm.Pace) (helm.Deployment, error) {
	d := helm.Deployment{
		Downloads: o.Downloads,
		Input:     input,
		Pace:      pace, Policy: o.policy(task), PostRenderer: o.PostRenderer, MaxHistory: o.HistoryMax,
		Atomic: o.Atomic, CreateNamespace: o.CreateNamespace, Force: o.Force, RepairDrift: o.RepairDrift, Replace: o.Replace,
		SkipCRDs: o.SkipCRDs, SkipSchemaValidation: o.SkipSchemaValidation, TakeOwnership: o.TakeOwnership, WaitForJobs: o.WaitForJobs,
		WaitFor: o.WaitFor, WaitStrategy: o.WaitStrategy, ApplyMethod: o.applyMethod(), ForceConflicts: o.ForceConflicts, UpgradeCRDs: o.UpgradeCRDs,
	}
	// A task with auto overwrites others' edits, whichever method that comes to.
	d.Overwrite = o.ServerSide == "auto" && !task.Given("force_conflicts")
	d.Wait = d.Wait || len(o.WaitFor) > 0 && !task.Given("wait")
	switch {
	case o.ChartRef == "":
		return d, errors.New("chart_ref is empty")
	case o.UpgradeCRDs && o.SkipCRDs:
		return d, errors.New("upgrade_crds applies the CRDs that skip_crds skips; leave out one of them")
	case o.ForceConflicts && o.ServerSide == "false" && !o.UpgradeCRDs:
		return d, errors.New("force_conflicts belongs to server-side apply, which server_side: false turns off; leave out one of them")
	case o.Force && d.ApplyMethod == helm.ServerSide:
		return d, errors.New("force replaces objects, which a server-side apply does not; use force_conflicts, or leave out server_side")
	}
	var err error
	d.RecoverPending, err = helm.ParseRecoverPending(o.RecoverPending)
	return d, err
}

func (o *options) applyMethod() helm.ApplyMethod {
	switch {
	case o.ServerSide == "true":
		return helm.ServerSide
	case o.ServerSide == "auto", o.ServerSide == "" && o.ForceConflicts:
		return helm.AsRecorded
	}
	return helm.ClientSide
}

func (o *options) policy(task *ansible.Task) helm.ValuesPolicy {
	switch {
	case o.ResetValues && task.Given("reset_values"):
		return helm.ResetValues
	case o.ReuseValues:
		return helm.ReuseValues
	case o.ResetThenReuseValues:
		return helm.ResetThenReuseValues
	case o.ResetValues:
		return helm.ResetValues
	}
	return helm.KeepIfNone
}

func deploymentFlags(d helm.Deployment) helm.Flags {
	flags := helm.Flags{
		"reset-values": d.Policy == helm.ResetValues, "reuse-values": d.Policy == helm.ReuseValues,
		"reset-then-reuse-values": d.Policy == helm.ResetThenReuseValues, "post-renderer": d.PostRenderer,
		"atomic": d.Atomic, "create-namespace": d.CreateNamespace, "force": d.Force, "skip-crds": d.SkipCRDs,
		"skip-schema-validation": d.SkipSchemaValidation, "take-ownership": d.TakeOwnership, "wait-for-jobs": d.WaitForJobs,
		"server-side": map[helm.ApplyMethod]string{helm.ServerSide: "true", helm.AsRecorded: "auto"}[d.ApplyMethod], "force-conflicts": d.ForceConflicts,
	}
	if d.MaxHistory != nil {
		flags["history-max"] = strconv.Itoa(*d.MaxHistory)
	}
	maps.Copy(flags, d.Flags())
	return flags
}
