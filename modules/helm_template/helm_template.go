// Package helmtemplate renders a Helm chart without a cluster.
//
// Returns in `stdout` what `helm template` prints, in check mode too. It reports a change only
// when a file under `output_dir` changes.
//
//kubego:added 0.1.0
package helmtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm"
)

// Module is helm_template.
var Module = ansible.Define(ansible.Spec{Name: "helm_template", Sensitive: true}, run)

type options struct {
	// The chart: a folder, an archive, a URL, an `oci://` address, `repository/chart`, or with `chart_repo_url` its name.
	// Over a local connection, a relative path that is neither in the playbook's folder nor in a repository is searched like `files/`.
	ChartRef string `opt:"chart_ref,path,file,fallback,required"`
	helm.Chart
	// Whether to skip the check of the repository's or registry's certificate.
	InsecureRegistry bool `opt:"insecure_registry" default:"false"`
	// The release's name; `release-name` when unset.
	ReleaseName string `opt:"release_name" aliases:"name"`
	// The release's namespace; that of the kubeconfig's context when unset.
	ReleaseNamespace string `opt:"release_namespace"`
	helm.Values
	helm.Patching
	// The Kubernetes version that templates see; the one that the Helm SDK was built for when unset.
	KubeVersion string `opt:"kube_version"`
	// API versions that templates see beside the built-in ones, such as `monitoring.coreos.com/v1`.
	APIVersions []string `opt:"api_versions"`
	// Whether to include the chart's `crds/`.
	IncludeCRDs bool `opt:"include_crds" default:"false"`
	// Whether to leave out hooks.
	DisableHook bool `opt:"disable_hook" default:"false"`
	// The only templates to return, such as `templates/service.yaml`. Globs work.
	ShowOnly []string `opt:"show_only" default:"[]"`
	// A folder that gets a file for each template. Other files in it are left alone. A file that holds a Secret
	// gets mode 0600 when it is new, or if everyone may read it.
	OutputDir string `opt:"output_dir,path"`
	helm.Downloads
	helm.Program
}

func run(ctx context.Context, task *ansible.Task, o *options) (*helm.Outcome, error) {
	template := helm.Template{
		Input: helm.Input{Ref: o.ChartRef, Chart: o.Chart, Values: o.Values, Patching: o.Patching, Insecure: o.InsecureRegistry},
		Name:  o.ReleaseName, Namespace: o.ReleaseNamespace, KubeVersion: o.KubeVersion, APIVersions: o.APIVersions,
		IncludeCRDs: o.IncludeCRDs, NoHooks: o.DisableHook, ShowOnly: o.ShowOnly, OutputDir: o.OutputDir, Downloads: o.Downloads,
	}
	if err := errors.Join(readShellSyntax(task, &template), o.RefuseFlags()); err != nil {
		return nil, err
	}
	flags := helm.Flags{
		"namespace": template.Namespace, "kube-version": template.KubeVersion, "api-versions": strings.Join(template.APIVersions, ","),
		"include-crds": template.IncludeCRDs, "no-hooks": template.NoHooks, "skip-tests": template.SkipTests,
		"show-only": template.ShowOnly, "output-dir": template.OutputDir,
	}
	maps.Copy(flags, template.Flags())
	stdout, err := template.Render(ctx, task)
	out := &helm.Outcome{Command: helm.CommandLine(flags, "template", template.Name, template.Ref), Stdout: stdout}
	return out, out.Finish(task, err)
}

// readShellSyntax covers the options that kubernetes.core splits as a shell would.
func readShellSyntax(task *ansible.Task, t *helm.Template) error {
	// helm takes the release's name before the chart, so chart_ref may hold both.
	if name, ref, both := strings.Cut(t.Ref, " "); both && t.Name == "" && nameThenChart.MatchString(t.Ref) {
		if _, err := os.Stat(t.Ref); err != nil {
			t.Name, t.Ref = name, ansible.ExpandPath(ref)
		}
	}
	split := map[string]*string{"chart_ref": &t.Ref, "release_name": &t.Name, "release_namespace": &t.Namespace, "output_dir": &t.OutputDir}
	for i := range t.ShowOnly {
		split[fmt.Sprintf("show_only item %d", i+1)] = &t.ShowOnly[i]
	}
	return t.ReadShellSyntax(task, split, map[string]any{
		"--namespace": &t.Namespace, "-n": &t.Namespace, "--kube-version": &t.KubeVersion, "--output-dir": &t.OutputDir,
		"--include-crds": &t.IncludeCRDs, "--no-hooks": &t.NoHooks, "--skip-tests": &t.SkipTests,
	})
}

var nameThenChart = regexp.MustCompile(`^[a-z0-9][a-z0-9-]* [^ -]`)
