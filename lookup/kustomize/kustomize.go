// Package kustomize is the Go side of the kustomize lookup.
package kustomize

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kubego/module_utils/ansible"
)

// Lookup is the command behind the kustomize lookup.
var Lookup = ansible.Plugin("kustomize-lookup", run)

type options struct {
	// The folder with the kustomization, or the URL of a git repository, which needs `git`.
	// A relative path starts at the working directory, and is otherwise searched like `files/`.
	Dir string `opt:"dir,path" default:"."`
	// Whether `helmCharts` are rendered. Helm is built in.
	EnableHelm bool `opt:"enable_helm" default:"false"`
	// A `kustomize` or `kubectl` program to run in place of the built-in kustomize.
	BinaryPath string `opt:"binary_path,path"`
	// Folders in which to look for such a program. If they hold none, the built-in kustomize runs.
	OptDirs []string `opt:"opt_dirs"`
	// Variables for kustomize and for what it runs: a dictionary, or `NAME=value` pairs separated by spaces.
	Environment environment `opt:"environment,private"`
}

func run(ctx context.Context, task *ansible.Task, o *options) ([]string, error) {
	for name, value := range o.Environment {
		if err := os.Setenv(name, value); err != nil {
			return nil, fmt.Errorf("environment: cannot set %q: %w", name, err)
		}
	}
	var built []byte
	var err error
	if program := o.program(task); program != "" {
		built, err = o.runProgram(ctx, program)
	} else {
		built, err = o.build()
	}
	if err != nil {
		return nil, fmt.Errorf("kustomize command failed for %s: %w", o.Dir, err)
	}
	return []string{string(built)}, nil
}

func (o *options) build() ([]byte, error) {
	settings := krusty.MakeDefaultOptions()
	// The programs sort this way, which puts a Namespace before what is in it.
	settings.Reorder = krusty.ReorderOptionUnspecified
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
	objects, err := krusty.MakeKustomizer(settings).Run(filesys.MakeFsOnDisk(), o.Dir)
	if err != nil {
		// After Helm's own words, kustomize goes on to ask whether Helm is installed.
		cause, _, _ := strings.Cut(err.Error(), "\n: unable to run: ")
		return nil, errors.New(strings.ReplaceAll(cause, "--enable-helm", "enable_helm=true"))
	}
	return objects.AsYaml()
}

// program returns the user's own, or "" for the built-in kustomize.
func (o *options) program(task *ansible.Task) string {
	if o.BinaryPath != "" || len(o.OptDirs) == 0 {
		return o.BinaryPath
	}
	for _, name := range []string{"kustomize", "kubectl"} {
		for _, folder := range o.OptDirs {
			// An absolute path keeps LookPath from searching PATH.
			path, _ := filepath.Abs(filepath.Join(ansible.ExpandPath(folder), name))
			if _, err := exec.LookPath(path); err == nil {
				return path
			}
		}
	}
	task.Warn("opt_dirs holds neither kustomize nor kubectl, so the built-in kustomize runs.")
	return ""
}

func (o *options) runProgram(ctx context.Context, program string) ([]byte, error) {
	args := []string{"build", o.Dir}
	if strings.Contains(filepath.Base(program), "kubectl") || filepath.Base(program) == "oc" {
		args[0] = "kustomize"
	}
	if strings.HasPrefix(o.Dir, "-") {
		args[1] = "./" + o.Dir
	}
	if o.EnableHelm {
		args = append(args, "--enable-helm")
	}
	built, err := exec.CommandContext(ctx, program, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%s: %w: %s", program, err, bytes.TrimSpace(exit.Stderr))
	}
	return built, err
}
