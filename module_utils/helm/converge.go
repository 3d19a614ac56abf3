package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strconv"

	"kubego/module_utils/ansible"
	"kubego/module_utils/configstamp"
)

// Conflicts lists the Options that may not be combined, each name after prefix.
func Conflicts(prefix string) (pairs [][]string) {
	for _, pair := range [][2]string{{"replace", "history_max"}, {"wait_timeout", "timeout"}, {"force", "server_side"}, {"force", "force_conflicts"}} {
		pairs = append(pairs, []string{prefix + pair[0], prefix + pair[1]})
	}
	return pairs
}

// Converge installs, upgrades or uninstalls the release, as the options ask.
func (r Release) Converge(ctx context.Context, task *ansible.Task, o Options) (*Report, error) {
	wanted, err := r.newRequest(task, o)
	if err != nil {
		return nil, err
	}
	// Playbooks update the cache alone by uninstalling a release that does not exist.
	if wanted.absent && o.UpdateRepoCache {
		if err := r.HomeFor(task, r.ReleaseNamespace, o.Downloads).Repositories.Refresh(ctx, func(string) bool { return true }); err != nil {
			return nil, err
		}
	}
	report, err := wanted.run(ctx)
	return report, report.Finish(task, err)
}

// request is a release with its checked options.
type request struct {
	Release
	task *ansible.Task
	// Of deployment, an uninstall has only the Pace.
	deployment    Deployment
	absent, purge bool
	command       string
}

func (r Release) newRequest(task *ansible.Task, o Options) (*request, error) {
	input := Input{Ref: o.ChartRef, Chart: o.Chart, Values: o.Values, Patching: o.Patching, Insecure: o.InsecureSkipTLSVerify}
	if err := o.readShellSyntax(task, &input, &r.ReleaseName); err != nil {
		return nil, err
	}
	if err := r.Hide(task, o.HiddenFields); err != nil {
		return nil, err
	}
	timeout, err := ParseTimeout(cmp.Or(o.Timeout, o.WaitTimeout))
	if err != nil {
		return nil, err
	}
	pace := Pace{Wait: o.Wait, NoHooks: o.DisableHook, Timeout: timeout, FailFast: o.WaitFailFast, LogLines: o.LogLines}
	flags := Flags{"namespace": r.ReleaseNamespace, "wait": o.Wait, "no-hooks": o.DisableHook, "timeout": cmp.Or(o.Timeout, o.WaitTimeout)}
	wanted := &request{Release: r, task: task, deployment: Deployment{Pace: pace}, absent: o.ReleaseState == "absent", purge: o.Purge}
	if wanted.absent {
		flags["keep-history"] = !o.Purge
		wanted.command = CommandLine(flags, "uninstall", r.ReleaseName)
		return wanted, nil
	}
	if wanted.deployment, err = o.deployment(task, input, pace); err != nil {
		return nil, err
	}
	maps.Copy(flags, deploymentFlags(wanted.deployment))
	wanted.command = CommandLine(flags, "upgrade", "-i", r.ReleaseName, o.ChartRef)
	return wanted, nil
}

// run never returns a nil report.
func (r *request) run(ctx context.Context) (report *Report, err error) {
	if r.absent {
		report, err = r.Uninstall(ctx, r.task, r.deployment.Pace, r.purge)
	} else {
		report, err = r.Deploy(ctx, r.task, r.deployment)
	}
	report.Command = r.command
	return report, err
}

// readShellSyntax covers the options that kubernetes.core splits as a shell would. chart_ref is not among them.
func (o *Options) readShellSyntax(task *ansible.Task, input *Input, name *string) error {
	split := map[string]*string{"timeout": &o.Timeout, "wait_timeout": &o.WaitTimeout}
	flags := map[string]any{"--wait": &o.Wait, "--timeout": &o.Timeout, "--no-hooks": &o.DisableHook}
	if o.ReleaseState == "absent" {
		return new(Input).ReadShellSyntax(task, split, flags)
	}
	split["release_name"], split["post_renderer"] = name, &o.PostRenderer
	maps.Copy(flags, map[string]any{
		"--atomic": &o.Atomic, "--create-namespace": &o.CreateNamespace, "--force": &o.Force, "--post-renderer": &o.PostRenderer,
		"--skip-crds": &o.SkipCRDs, "--skip-schema-validation": &o.SkipSchemaValidation, "--take-ownership": &o.TakeOwnership,
		"--wait-for-jobs": &o.WaitForJobs,
	})
	return input.ReadShellSyntax(task, split, flags)
}

func (o *Options) deployment(task *ansible.Task, input Input, pace Pace) (Deployment, error) {
	d := Deployment{
		Downloads: o.Downloads,
		Input:     input,
		Pace:      pace, Policy: o.policy(task), PostRenderer: o.PostRenderer, Labels: o.Labels, MaxHistory: o.HistoryMax,
		Atomic: o.Atomic, CreateNamespace: o.CreateNamespace, Force: o.Force, RepairDrift: o.RepairDrift, Replace: o.Replace,
		SkipCRDs: o.SkipCRDs, SkipSchemaValidation: o.SkipSchemaValidation, TakeOwnership: o.TakeOwnership, WaitForJobs: o.WaitForJobs,
		WaitFor: o.WaitFor, WaitStrategy: o.WaitStrategy, ApplyMethod: o.applyMethod(), ForceConflicts: o.ForceConflicts, UpgradeCRDs: o.UpgradeCRDs,
	}
	d.RestartOnConfig = o.RestartOnConfig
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
	case o.Force && d.ApplyMethod == ServerSide:
		return d, errors.New("force replaces objects, which a server-side apply does not; use force_conflicts, or leave out server_side")
	}
	err := checkLabels(o.Labels)
	if err != nil {
		return d, err
	}
	if d.Ignored, err = configstamp.ParseIgnored(o.IgnoreFields, o.RestartOnConfig); err != nil {
		return d, err
	}
	d.RecoverPending, err = ParseRecoverPending(o.RecoverPending)
	return d, err
}

func (o *Options) applyMethod() ApplyMethod {
	switch {
	case o.ServerSide == "true":
		return ServerSide
	case o.ServerSide == "auto", o.ServerSide == "" && o.ForceConflicts:
		return AsRecorded
	}
	return ClientSide
}

func (o *Options) policy(task *ansible.Task) ValuesPolicy {
	switch {
	case o.ResetValues && task.Given("reset_values"):
		return ResetValues
	case o.ReuseValues:
		return ReuseValues
	case o.ResetThenReuseValues:
		return ResetThenReuseValues
	case o.ResetValues:
		return ResetValues
	}
	return KeepIfNone
}

func deploymentFlags(d Deployment) Flags {
	flags := Flags{
		"reset-values": d.Policy == ResetValues, "reuse-values": d.Policy == ReuseValues,
		"reset-then-reuse-values": d.Policy == ResetThenReuseValues, "post-renderer": d.PostRenderer,
		"atomic": d.Atomic, "create-namespace": d.CreateNamespace, "force": d.Force, "skip-crds": d.SkipCRDs,
		"skip-schema-validation": d.SkipSchemaValidation, "take-ownership": d.TakeOwnership, "wait-for-jobs": d.WaitForJobs,
		"server-side": map[ApplyMethod]string{ServerSide: "true", AsRecorded: "auto"}[d.ApplyMethod], "force-conflicts": d.ForceConflicts,
	}
	if d.MaxHistory != nil {
		flags["history-max"] = strconv.Itoa(*d.MaxHistory)
	}
	maps.Copy(flags, d.Flags())
	return flags
}
