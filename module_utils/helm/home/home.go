// Package home keeps the files that Helm's own program keeps, in the same places and formats:
// repositories, registry credentials and plugins. It also downloads what they lead to.
// It needs no cluster, and in check mode it writes only to temporary folders.
package home

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/repo"

	"kubego/module_utils/ansible"
)

// Home is one task's view of Helm's files, which the HELM_* variables may move.
type Home struct {
	task     *ansible.Task
	settings *cli.EnvSettings
	// refreshed holds, by repository name, what Refresh got.
	refreshed map[string]refreshed
}

type refreshed struct {
	index *repo.IndexFile
	err   error
}

// Open reads the environment, and no file.
func Open(task *ansible.Task) *Home { return &Home{task: task, settings: cli.New()} }

// Namespace is the one that helm would use without --namespace.
func (h *Home) Namespace() string { return h.settings.Namespace() }

// MaxHistory is how many revisions helm would keep without --history-max.
func (h *Home) MaxHistory() int { return h.settings.MaxHistory }

// run gives a program's output. Its error holds the end of what the program complained of.
func run(ctx context.Context, env []string, program string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), env...), &stdout, &stderr
	// A child that outlives a killed program would hold its pipes open.
	command.WaitDelay = time.Second
	if err := command.Run(); err != nil {
		complaint := strings.TrimSpace(stderr.String())
		return stdout.Bytes(), fmt.Errorf("%w: %s", err, complaint[max(0, len(complaint)-2000):])
	}
	return stdout.Bytes(), nil
}
