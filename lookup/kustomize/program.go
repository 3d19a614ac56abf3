package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"kubego/module_utils/ansible"
	"kubego/module_utils/text"
)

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
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr, command.WaitDelay = &stderr, time.Second
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	built, refusal := text.ReadAll(stdout, maxBytes)
	if refusal != nil {
		stop()
		refusal = fmt.Errorf("its output: %w", refusal)
	}
	// A child that it left behind, such as an agent, may hold its standard error open.
	if err := cmp.Or(refusal, command.Wait()); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("%s: %w: %s", program, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return built, nil
}
