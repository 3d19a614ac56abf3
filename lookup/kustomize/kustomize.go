// Package kustomize is the Go side of the kustomize lookup.
package kustomize

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kubego/module_utils/ansible"
	"kubego/module_utils/retry"
)

// Lookup is the command behind the kustomize lookup.
var Lookup = ansible.Plugin("kustomize-lookup", run)

type options struct {
	// The folder with the kustomization, or the URL of a git repository, which needs `git`.
	// A relative path starts at the working directory, and is otherwise searched like `files/`.
	Dir string `opt:"dir,path" default:"."`
	// Whether `helmCharts` are rendered. Helm is built in.
	EnableHelm bool `opt:"enable_helm" default:"false"`
	// Whether a kustomization may read files outside its own folder. `LoadRestrictionsNone` lets it read any
	// that the user can, so use that only on one that you trust.
	LoadRestrictor string `opt:"load_restrictor" default:"LoadRestrictionsRootOnly" choices:"LoadRestrictionsRootOnly,LoadRestrictionsNone"`
	// A `kustomize` or `kubectl` program to run in place of the built-in kustomize.
	BinaryPath string `opt:"binary_path,path"`
	// Folders in which to look for such a program. If they hold none, the built-in kustomize runs.
	OptDirs []string `opt:"opt_dirs"`
	// Variables for kustomize and for what it runs: a dictionary, or `NAME=value` pairs separated by spaces.
	Environment environment `opt:"environment,private"`
	// Seconds that the built-in kustomize may take to download one file, retries included, and that a git
	// server may stay silent. No limit for 0.
	RequestTimeout float64 `opt:"request_timeout" default:"120"`
}

func run(ctx context.Context, task *ansible.Task, o *options) ([]string, error) {
	timeout, err := retry.Timeout("request_timeout", o.RequestTimeout)
	if err != nil {
		return nil, err
	}
	if err := o.Environment.export(task); err != nil {
		return nil, err
	}
	known := newLogins(task, timeout)
	if o.Dir, err = known.hide(o.Dir); err != nil {
		return nil, fmt.Errorf("dir: %w", err)
	}
	if err := known.export(); err != nil {
		return nil, err
	}
	var built []byte
	path := o.findProgram(task)
	if path != "" {
		built, err = o.runProgram(ctx, path)
	} else {
		built, err = o.build(ctx, task, known, timeout)
	}
	if err != nil {
		return nil, errors.New(known.git.Erase(fmt.Sprintf("kustomize command failed for %s: %s", o.Dir, err)))
	}
	return []string{known.git.Erase(string(built))}, nil
}

func (o *options) isUnrestricted() bool {
	return o.LoadRestrictor == types.LoadRestrictionsNone.String()
}

func (o *options) build(ctx context.Context, task *ansible.Task, known *logins, timeout time.Duration) ([]byte, error) {
	settings := krusty.MakeDefaultOptions()
	// The programs sort this way, which puts a Namespace before what is in it.
	settings.Reorder = krusty.ReorderOptionUnspecified
	if o.isUnrestricted() {
		settings.LoadRestrictions = types.LoadRestrictionsNone
	}
	if o.EnableHelm {
		folder, err := os.MkdirTemp("", "kubego-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		// Kustomize runs Helm as a program, and this binary picks its command by its file name.
		helm := filepath.Join(folder, "helm-cli")
		if err := os.Symlink(self, helm); err != nil {
			return nil, err
		}
		settings.PluginConfig.HelmConfig.Enabled, settings.PluginConfig.HelmConfig.Command = true, helm
	}
	in := &inputs{
		FileSystem: filesys.MakeFsOnDisk(), ctx: ctx, task: task, logins: known,
		web: retry.Reads{Next: http.DefaultTransport}, timeout: timeout,
	}
	// Kustomize has no setting for its HTTP client.
	http.DefaultTransport = in
	objects, err := krusty.MakeKustomizer(settings).Run(in, o.Dir)
	if err != nil {
		in.concealSecrets()
		if in.refusal != nil && !strings.Contains(err.Error(), in.refusal.Error()) {
			err = fmt.Errorf("%w; %w", in.refusal, err)
		}
		// After Helm's own words, kustomize goes on to ask whether Helm is installed.
		cause, _, _ := strings.Cut(err.Error(), "\n: unable to run: ")
		return nil, errors.New(strings.ReplaceAll(cause, "--enable-helm", "enable_helm=true"))
	}
	return objects.AsYaml()
}
