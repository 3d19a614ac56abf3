package helm

import "kubego/module_utils/wait"

// Options say what is to become of a release. The module helm takes them, and helm_releases for each of its releases.
type Options struct {
	// Whether the release should be installed. After an uninstall that stopped half way, `absent` finishes it and `present` upgrades.
	ReleaseState string `opt:"release_state" aliases:"state" default:"present" choices:"present,absent"`
	// The chart: a folder, an archive, a URL, an `oci://` address, `repository/chart`, or with `chart_repo_url` its name.
	// Over a local connection, a relative path that is neither in the playbook's folder nor in a repository is searched like `files/`.
	ChartRef string `opt:"chart_ref,path,file,fallback"`
	Chart
	// Whether to skip the check of the repository's or registry's certificate.
	InsecureSkipTLSVerify bool `opt:"insecure_skip_tls_verify" aliases:"skip_tls_certs_check" default:"false"`
	Values
	// Whether an upgrade forgets the deployed values. An explicit `true` overrides the next two options.
	// With `false` alone, they stay as long as the task gives no values at all.
	ResetValues bool `opt:"reset_values" default:"true"`
	// Whether an upgrade lays the task's values over the deployed ones and the deployed chart's defaults.
	ReuseValues bool `opt:"reuse_values"`
	// Whether an upgrade lays them over the deployed ones and the new chart's defaults.
	ResetThenReuseValues bool `opt:"reset_then_reuse_values" default:"false"`
	// Whether to skip the check of the values against the chart's `values.schema.json`.
	SkipSchemaValidation bool `opt:"skip_schema_validation" default:"false"`
	Patching
	// A program that reads the rendered manifest, after any `patches`, and prints the one to use. It runs in check mode too, and may run several times.
	PostRenderer string `opt:"post_renderer"`
	// The release's own labels, by which `helm_list` and `helm list` select. They do not reach its objects. Other labels are removed;
	// when unset, all stay. A change to them alone makes no new revision, except with the SQL driver.
	//kubego:added 0.6.0
	Labels map[string]string `opt:"labels"`
	// Whether an install creates the namespace.
	CreateNamespace bool `opt:"create_namespace" default:"false"`
	// Whether an install skips the chart's `crds/`. An upgrade always does, and with this it does not warn of stale CRDs.
	SkipCRDs bool `opt:"skip_crds" default:"false"`
	// Whether to create and update the `crds/` of the chart and its subcharts by server-side apply, before the
	// release. None is ever deleted. A change to them alone makes no new revision. They are not set back, but left with a warning,
	// if the release has had a newer chart, or if they only lack fields of the cluster's and the task does not change the chart.
	// One that is among another release's templates is left too. Of two subcharts with the same CRD, the first counts.
	//kubego:added 0.4.0
	UpgradeCRDs bool `opt:"upgrade_crds" default:"false"`
	// Whether to skip the chart's hooks.
	DisableHook bool `opt:"disable_hook" default:"false"`
	// Whether to take over existing objects that do not belong to the release.
	TakeOwnership bool `opt:"take_ownership" default:"false"`
	// Whether to upgrade in any case, and to replace objects rather than patch them. Always a change.
	Force bool `opt:"force" default:"false"`
	// Whether a release that has only ever failed is installed afresh, with its install hooks, rather than upgraded.
	Replace bool `opt:"replace" default:"false"`
	// Whether to wait, after a change, until workloads, claims and load balancers are ready, or the objects are gone.
	Wait bool `opt:"wait" default:"false"`
	// Whether to wait for the release's Jobs to complete too. Implies `wait`. Hooks are always awaited.
	WaitForJobs bool `opt:"wait_for_jobs" default:"false"`
	// Fields of the release's objects to wait for, in place of the kind's own rule. All must hold. Implies `wait` unless that is set.
	// Like `wait_strategy`, it does not apply to hooks, `crds/` or a rollback by `atomic`.
	WaitFor []wait.Field `opt:"wait_for"`
	// What `wait` covers. `all` needs every replica, and adds Jobs, Ingresses, APIServices, Namespaces, token Secrets and custom resources.
	WaitStrategy string `opt:"wait_strategy" default:"workloads" choices:"workloads,all"`
	// Whether to stop waiting once a Deployment's progress deadline has passed, or a pod has an image name that can never be valid.
	//kubego:added 0.3.0
	WaitFailFast bool `opt:"wait_fail_fast" default:"false"`
	// How many lines from the end of a failing container's log a failed wait or hook adds to `msg` and `diagnostics`, up to 1000.
	// In a crash loop they are of its previous run. Logs may hold secrets, so the default is none.
	//kubego:added 0.3.0
	LogLines int `opt:"log_lines" default:"0"`
	// How long a wait or a hook may take, such as `90s` or `10m`; 5 minutes when unset.
	Timeout string `opt:"timeout"`
	// An older name of `timeout`.
	WaitTimeout string `opt:"wait_timeout"`
	// Whether to roll back a failed upgrade, and uninstall a failed install. Implies `wait`. It undoes nothing if the wait
	// met a 401 or only the record's last write failed, since the release may be healthy. After a signal it does not wait.
	Atomic bool `opt:"atomic" default:"false"`
	// How many revisions to keep, or 0 for all; `HELM_MAX_HISTORY` or 10 when unset.
	HistoryMax *int `opt:"history_max"`
	// Whether an uninstall removes the release's history too.
	Purge bool `opt:"purge" default:"true"`
	// Whether to restore objects that were edited or deleted by hand. Fields that the manifest does
	// not set stay as they are. A repair alone makes no new revision and runs no hook. A custom resource's list is
	// restored whole. Left alone are hooks, `crds/`, expired Jobs, objects that another release took over, and fields that
	// controllers fill in, such as an empty `caBundle`. An object that is being deleted fails the task.
	RepairDrift bool `opt:"repair_drift" default:"false"`
	// Fields that are set when an object is created and then left to others, such as `spec.replicas` under an autoscaler. An item is a path
	// as in `hidden_fields`, or `{kind: Deployment, name: web, paths: [...]}`, of which `kind` and `name` are optional.
	// It holds for upgrades, `force`, `repair_drift`, `upgrade_crds` and a rollback by `atomic`. Give `helm_rollback` the same list.
	//kubego:added 0.6.0
	IgnoreFields []any `opt:"ignore_fields"`
	// Whether the pods of each Deployment, StatefulSet and DaemonSet roll when the content of a ConfigMap or Secret that they use
	// changes, be it the release's or not. The pod template gets a digest in the annotation `kubego.core/config`, so turning this on rolls them once.
	// A restart alone makes no new revision, runs no hook, and is not undone by `atomic`. It needs `get` on all that the pods use,
	// and for Secrets creates the Secret `kubego-config-key` in the namespace, which keeps the digest from giving them away.
	//kubego:added 0.6.0
	RestartOnConfig bool `opt:"restart_on_config" default:"false"`
	// Marks a revision that has been pending for longer than this, such as `15m`, as failed, and
	// carries on. Choose more than any real run takes: a younger one fails the task.
	RecoverPending string `opt:"recover_pending"`
	// Whether a new revision's objects are written by server-side apply, as Helm 4 does. `auto` follows the last
	// revision, and installs on the client's side. When unset it is `false`, or `auto` with `force_conflicts`.
	// The option alone starts no upgrade, and does not cover hooks. What Helm or this module wrote earlier never conflicts.
	// Unlike a patch, an apply refuses an unknown field, and a list item that is given twice.
	ServerSide string `opt:"server_side" choices:"auto,true,false"`
	// Whether `server_side` and `upgrade_crds` take over fields that another manager owns, rather than fail.
	// `server_side: auto` does so unless this is set to `false`, and `repair_drift` always does.
	ForceConflicts bool `opt:"force_conflicts" default:"false"`
	// What to mask in diffs and plans, beside Secrets and the values of vaulted `values_files`. A path in the values, such as
	// `db.password`, masks that value wherever the chart puts it. A path in an object, such as `data[app.conf]` or
	// `spec.template.spec.containers[0].env`, masks that field in each object. The result's `status` still has all values.
	//
	//kubego:added 0.6.0
	HiddenFields []string `opt:"hidden_fields"`
	Downloads
}
