package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"kubego/module_utils/ansible"
	"kubego/module_utils/helm/home"
	"kubego/module_utils/helm/home/staging"
	"kubego/module_utils/helm/internal/manifests"
	"kubego/module_utils/helm/internal/patch"
	"kubego/module_utils/helm/internal/redact"
	"kubego/module_utils/kube"
)

// Template is a rendering without a cluster.
type Template struct {
	Input
	Downloads
	// NameTemplate makes the name where Name is empty.
	Name, NameTemplate, Namespace string
	// KubeVersion and APIVersions are what .Capabilities reports.
	KubeVersion           string
	APIVersions, ShowOnly []string
	// OutputDir gets a file for each template, in place of the returned text.
	OutputDir                       string
	IncludeCRDs, NoHooks, SkipTests bool
}

// Version is that of the Helm SDK.
func Version() string { return chartutil.DefaultCapabilities.HelmVersion.Version }

// builtForKubernetes is what helm's own build sets by a linker flag; without that the SDK says 1.20.
func builtForKubernetes() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if parts := strings.Split(module.Version, "."); module.Path == "k8s.io/client-go" && len(parts) > 1 {
				return "v1." + parts[1] + ".0"
			}
		}
	}
	return chartutil.DefaultCapabilities.KubeVersion.Version
}

// Render returns what `helm template` prints.
func (t Template) Render(ctx context.Context, task *ansible.Task) (output string, err error) {
	if t.OutputDir != "" && len(t.ShowOnly) > 0 {
		return "", errors.New("show_only cannot be combined with output_dir")
	}
	files := t.Home(task)
	install := action.NewInstall(&action.Configuration{Log: func(string, ...any) {}})
	install.DryRun, install.ClientOnly, install.IncludeCRDs, install.APIVersions = true, true, t.IncludeCRDs, t.APIVersions
	install.Namespace = t.Namespace
	if t.Namespace == "" {
		install.Namespace = files.Settings.Namespace()
	}
	if install.KubeVersion, err = chartutil.ParseKubeVersion(cmp.Or(t.KubeVersion, builtForKubernetes())); err != nil {
		return "", fmt.Errorf("invalid kube version %q: %w", t.KubeVersion, err)
	}
	generated, err := action.TemplateName(t.NameTemplate)
	if err != nil {
		return "", err
	}
	install.ReleaseName = cmp.Or(t.Name, generated, "release-name")
	loaded, values, err := t.load(ctx, task, files)
	if err != nil {
		return "", err
	}
	var redactor redact.Redactor
	redactor.AddValues(values)
	redactor.Allow(t.Ref, loaded.Name(), install.ReleaseName, install.Namespace)
	defer redactor.Apply(task)
	patches, err := t.parsePatches(&redactor)
	if err != nil {
		return "", err
	}
	pass := patches.NewPass(install.Namespace)
	if t.OutputDir == "" {
		install.PostRenderer = pass.Before(nil)
		rendered, err := install.RunWithContext(ctx, loaded, values)
		if err == nil {
			err = pass.Finish(rendered)
		}
		if err != nil {
			return "", err
		}
		output = strings.TrimSpace(rendered.Manifest) + "\n"
		for _, hook := range t.hooks(rendered) {
			output += manifests.Document(hook.Path, hook.Manifest)
		}
		return showOnly(output, t.ShowOnly)
	}
	// The files are rendered to a temporary folder first, to learn which of them change.
	err = staging.InTempFolder(func(folder string) error {
		install.OutputDir = folder
		rendered, err := install.RunWithContext(ctx, loaded, values)
		if err == nil {
			output, err = t.save(files, folder, rendered, pass)
		}
		return err
	})
	return output, err
}

func (t Template) hooks(rendered *release.Release) []*release.Hook {
	return slices.DeleteFunc(rendered.Hooks, func(hook *release.Hook) bool {
		return t.NoHooks || t.SkipTests && isTest(hook)
	})
}

func isTest(hook *release.Hook) bool { return slices.Contains(hook.Events, release.HookTest) }

func (t Template) save(files *home.Home, folder string, rendered *release.Release, pass *patch.Pass) (output string, err error) {
	tree, err := staging.ReadTree(folder)
	if err != nil {
		return "", err
	}
	for name, content := range tree {
		patched, err := pass.Manifest(string(content))
		if err != nil {
			return "", err
		}
		tree[name] = []byte(patched)
	}
	if err := pass.Finish(rendered); err != nil {
		return "", err
	}
	for _, hook := range t.hooks(rendered) {
		tree[hook.Path] = append(tree[hook.Path], manifests.Document(hook.Path, hook.Manifest)...)
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		target := filepath.Join(t.OutputDir, name)
		if mayHoldSecret(tree[name]) {
			_, err = files.Writer.SavePrivately(target, tree[name])
		} else {
			_, err = files.Writer.Save(target, tree[name], false)
		}
		if err != nil {
			return output, err
		}
		output += "wrote " + target + "\n"
	}
	return output + "\n", nil
}

func mayHoldSecret(rendered []byte) bool {
	objects, err := manifests.Parse(string(rendered))
	return err != nil || slices.ContainsFunc(objects, func(object *kube.Object) bool { return object.GetKind() == "Secret" })
}

var sourceInChart = regexp.MustCompile(`# Source: [^/]+/(.+)`)

func showOnly(output string, patterns []string) (string, error) {
	if len(patterns) == 0 {
		return output, nil
	}
	documents := releaseutil.SplitManifests(output)
	order := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	var shown strings.Builder
	for _, pattern := range patterns {
		before := shown.Len()
		for _, key := range order {
			if source := sourceInChart.FindStringSubmatch(documents[key]); source != nil {
				if wanted, _ := path.Match(pattern, source[1]); wanted {
					shown.WriteString("---\n" + documents[key] + "\n")
				}
			}
		}
		if shown.Len() == before {
			return "", fmt.Errorf("could not find template %s in chart", pattern)
		}
	}
	return shown.String(), nil
}
