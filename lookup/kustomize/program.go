package kustomize

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"kubego/module_utils/ansible"
	"kubego/module_utils/program"
)

// findProgram returns the path of the user's own, or "" for the built-in kustomize.
func (o *options) findProgram(task *ansible.Task) string {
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

func (o *options) runProgram(ctx context.Context, path string) ([]byte, error) {
	args := []string{"build", o.Dir}
	if strings.Contains(filepath.Base(path), "kubectl") || filepath.Base(path) == "oc" {
		args[0] = "kustomize"
	}
	if strings.HasPrefix(o.Dir, "-") {
		args[1] = "./" + o.Dir
	}
	if o.EnableHelm {
		args = append(args, "--enable-helm")
	}
	if o.isUnrestricted() {
		args = append(args, "--load-restrictor="+o.LoadRestrictor)
	}
	built, _, err := program.Call{Path: path, Args: args, MaxOutput: maxBytes}.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return built, nil
}
